"""Checks that includes run one way, and that the library keeps to standard C outside its platform
files. Usage: includes.py FILE..., from the project's root."""

import re
import sys
from pathlib import Path
from typing import Iterator

# A file may include its own layer and those before it.
LAYERS = ["include/", "index/", "lib/shape/", "lib/scene/", "lib/world/", "lib/step/", "snapshot/"]
# These see the public headers and their own files, as a user's program would.
CLIENTS = ("tools/", "docs/")

LIBRARY = ("index/", "lib/", "snapshot/")
PLATFORM = ("index/base/platform.", "index/lanes/")
# Those of C17 that MSVC has too, and the one dependency.
PORTABLE_HEADERS = {f"{name}.h" for name in """assert ctype errno float inttypes limits math
    stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string time xxhash""".split()}
EXTENSION = re.compile(r"\b(?:__(?!VA_ARGS__)[A-Za-z]\w*|_MSC_VER|_WIN32|_Pragma)\b|#\s*pragma")


def layer_of(path: str) -> int:
    return next((i for i, layer in enumerate(LAYERS) if path.startswith(layer)), len(LAYERS))


def may_include(source: str, target: str) -> bool:
    if source.startswith(CLIENTS):
        return target.startswith(("include/", source.split("/")[0] + "/"))
    return layer_of(target) <= layer_of(source)


def is_portable(header: str) -> bool:
    return header in PORTABLE_HEADERS or Path(header).is_file() or Path("include", header).is_file()


def faults_in(source: str) -> Iterator[str]:
    text = Path(source).read_text()
    portable = source.startswith(LIBRARY) and not source.startswith(PLATFORM)
    if portable:
        for word in EXTENSION.findall(text):
            yield f"{source}: {word} belongs in index/base/platform.h"
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.M):
        if ".." in name:
            yield f"{source}: name {name} from the project's root"
        elif Path(name).is_file() and not may_include(source, name):
            yield f"{source}: must not include {name}"
        elif portable and not is_portable(name):
            yield f"{source}: {name} belongs in index/base/platform.c"


def main() -> int:
    faults = [fault for source in sys.argv[1:] for fault in faults_in(source)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

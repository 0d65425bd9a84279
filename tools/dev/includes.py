"""Checks that includes run one way. Usage: includes.py FILE..., from the project's root."""

import re
import sys
from pathlib import Path
from typing import Iterator

# A file may include its own layer and those before it.
LAYERS = ["include/", "index/", "lib/shape/", "lib/scene/", "lib/world/", "lib/step/", "snapshot/"]
# These see the public headers and their own files, as a user's program would.
CLIENTS = ("tools/", "docs/")


def layer_of(path: str) -> int:
    return next((i for i, layer in enumerate(LAYERS) if path.startswith(layer)), len(LAYERS))


def may_include(source: str, target: str) -> bool:
    if source.startswith(CLIENTS):
        return target.startswith(("include/", source.split("/")[0] + "/"))
    return layer_of(target) <= layer_of(source)


def faults_in(source: str) -> Iterator[str]:
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', Path(source).read_text(), re.M):
        if ".." in name:
            yield f"{source}: name {name} from the project's root"
        elif Path(name).is_file() and not may_include(source, name):
            yield f"{source}: must not include {name}"


def main() -> int:
    faults = [fault for source in sys.argv[1:] for fault in faults_in(source)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

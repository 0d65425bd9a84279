"""Runs clang-tidy on all cores. Usage: tidy.py BUILD FILE..., from the project's root.

A kernel is checked for one instruction set, since its source is the same for all. What differs is
behind index/lanes.h, which is checked once for each.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LANES = "index/lanes.h"
# For a file that this configuration does not build.
PLAIN_FLAGS = ["-std=c17", "-I..", "-I../include"]


def flags_of(command: str) -> list[str]:
    """What a compiler command says about the language, without what is particular to gcc."""
    kept = re.compile(r"-(I|D|U|std=|m[^=]+$|isystem|pthread|Wall|Wextra|Wshadow|Wpedantic)")
    return [word for word in shlex.split(command) if kept.match(word) and word != "-DNDEBUG"]


def plan(build: Path, files: list[str]) -> list[tuple[str, list[str]]]:
    by_file: dict[Path, list[str]] = {}
    by_isa: dict[str, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = flags_of(entry["command"])
        by_file[(build / entry["file"]).resolve()] = flags
        by_isa.update({flag: flags for flag in flags if flag.startswith("-DSTILL_ISA=")})
    jobs = [(name, by_file.get(Path(name).resolve(), PLAIN_FLAGS)) for name in files]
    if LANES in files:
        jobs = [job for job in jobs if job[0] != LANES]
        jobs += [(LANES, flags + ["-xc", "-Wno-unused-function"]) for flags in by_isa.values()]
    return jobs


def passes(build: Path, name: str, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", str(Path(name).resolve()), "--", *flags]
    result = subprocess.run(command, cwd=build, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda job: passes(build, *job), plan(build, sys.argv[2:])))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

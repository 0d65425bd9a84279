"""Times `stillframe cast` on a stream of rays, and shows that its memory stays flat.

Usage: cast_rate.py STILLFRAME [FILE]. Without FILE it uses the demo's town.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time

BLOCK = 100_000


def make_rays(command: str, level: str) -> bytes:
    """Scattered rays that start within the level, as rows of CSV."""
    bounds = json.loads(subprocess.check_output([command, "info", level, "--json"]))["bounds"]
    draw = random.Random(1)
    rows = ([draw.uniform(low, high) for low, high in zip(bounds["min"], bounds["max"])]
            + [draw.gauss(0, 1) for _ in range(3)] for _ in range(BLOCK))
    return "".join(",".join(f"{value:.6f}" for value in row) + "\n" for row in rows).encode()


def measure(command: str, level: str, rays: bytes, blocks: int) -> None:
    start = time.perf_counter()
    with subprocess.Popen([command, "cast", level, "--rays", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL) as process:
        assert process.stdin
        process.stdin.write(b"ox,oy,oz,dx,dy,dz\n")
        for _ in range(blocks):
            process.stdin.write(rays)
        # The peak that wait4 gives would include this program's own, from before the exec.
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        sys.exit("cast failed")
    print(f"cast: {blocks * BLOCK:>10,} rays, {blocks * BLOCK / seconds / 1e6:.2f} million a "
          f"second, {peak / 1024:.0f} MiB at most")


def main(command: str, level: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        if not level:
            level = os.path.join(folder, "town.still")
            subprocess.check_output([command, "demo", "--ticks", "1", "--size", "1x1", "-o", "-",
                                     "--save-level", level])
        rays = make_rays(command, level)
        for blocks in (10, 100):
            measure(command, level, rays, blocks)


if __name__ == "__main__":
    main(*sys.argv[1:])

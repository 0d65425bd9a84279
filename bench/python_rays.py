"""Times Python batches of 100,000 queries against the same batch in C, within one run.

    PYTHONPATH=build/tools/python python3 bench/python_rays.py

The C rate is that of one call on an array that is already packed, into memory that is already
mapped. Python starts from separate arrays and allocates its result. Exits with 1 if a case
falls short of the goal.
"""

import ctypes
import math
import sys
import time
from typing import Any, Callable, Iterator

import numpy as np

import stillframe
from stillframe import _types as c
from stillframe._columns import Columns
from stillframe._native import lib

COUNT = 100_000
GOAL = 0.8
PASSES = 7


def scenes(rng: np.random.Generator) -> Iterator[tuple[str, stillframe.Snapshot]]:
    for count in (12, 1_000, 100_000):
        world = stillframe.World()
        shapes = [stillframe.sphere(0.5), stillframe.box((0.4, 0.5, 0.6)),
                  stillframe.capsule(0.3, 0.5)]
        for shape in shapes:
            turns = rng.normal(size=(count // 3, 4))
            world.add(shape, rng.uniform(0, 4 * count ** (1 / 3), (count // 3, 3)),
                      turns / np.linalg.norm(turns, axis=1, keepdims=True))
        yield f"{count:,} bodies", world.capture()

    side = 300
    z, x = np.mgrid[:side, :side]
    vertices = np.stack([x, 8 * np.sin(x / 9) * np.cos(z / 13), z], axis=-1)
    corners = (z * side + x)[:-1, :-1].reshape(-1, 1)
    world = stillframe.World()
    world.add(stillframe.mesh(vertices, (corners + [0, side, 1, 1, side, side + 1]).reshape(-1, 3)))
    yield "179,000 triangles", world.capture()


def best_times(*cases: Callable[[], object]) -> list[float]:
    """The cases take turns, so that a slow spell of the machine falls on all alike."""
    best = [math.inf] * len(cases)
    for _ in range(PASSES):
        for index, case in enumerate(cases):
            start = time.perf_counter()
            case()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def c_batch(function: Any, snapshot: stillframe.Snapshot, queries: Columns,
            result: Any) -> Callable[[], object]:
    elements, results = queries.all(), np.zeros(COUNT, c.dtype_of(result))
    handle = snapshot._handle
    return lambda: function(handle, elements.ctypes.data, COUNT, None, results.ctypes.data)


def main() -> int:
    rng = np.random.default_rng(1)
    print(f"{'scene':18} {'query':8} {'C ns':>7} {'float32':>8} {'float64':>8}  (of C's rate)")
    worst = math.inf
    for name, snapshot in scenes(rng):
        low, high = snapshot.bounds()
        starts, ends = rng.uniform(low, high, (2, COUNT, 3))
        directions = rng.normal(size=(COUNT, 3))
        rays = Columns(c.still_ray(reach=math.inf), a=("origin", starts),
                       b=("direction", directions))
        lines = Columns(c.still_line(), a=("from", starts), b=("to", ends))
        cases: list[tuple[Any, Any, Any]] = [
            (snapshot.raycast, directions,
             c_batch(lib.still_raycast_batch, snapshot, rays, c.still_hit)),
            (snapshot.sight, ends, c_batch(lib.still_sight_batch, snapshot, lines, ctypes.c_bool)),
        ]
        for query, second, in_c in cases:
            singles = starts.astype(np.float32), second.astype(np.float32)
            base, *ours = best_times(in_c, lambda: query(*singles), lambda: query(starts, second))
            shares = [base / seconds for seconds in ours]
            print(f"{name:18} {query.__name__:8} {1e9 * base / COUNT:7.1f} {shares[0]:8.2f} "
                  f"{shares[1]:8.2f}")
            worst = min(worst, *shares)
    print(f"worst {worst:.2f}; the goal is {GOAL}")
    return int(worst < GOAL)


if __name__ == "__main__":
    sys.exit(main())

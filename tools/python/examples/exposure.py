"""Maps how often each spot of a level can be seen from one eye, over a whole recording.

    python3 exposure.py match.still exposure.npy --eye 0 10 0 --height 1.7

The frames are spread over Dask workers: a cluster on this machine, or the one at --scheduler, whose
workers must see the recording at the same path.
"""

import argparse
import contextlib
import os

import numpy as np
from distributed import Client, Nanny, Scheduler, SpecCluster
from numpy.typing import ArrayLike, NDArray

import stillframe

FRAMES_PER_TASK = 120


def grid_over(frame: stillframe.Snapshot, height: float, side: int) -> NDArray[np.float32]:
    """``side`` by ``side`` points at one height across the frame's bounds, with rows along z."""
    low, high = frame.bounds()
    x, z = np.meshgrid(np.linspace(low[0], high[0], side), np.linspace(low[2], high[2], side))
    return np.asarray(np.stack([x, np.full_like(x, height), z], axis=-1), np.float32)


def count_sightings(part: stillframe.Recording, eye: ArrayLike,
                    spots: NDArray[np.float32]) -> NDArray[np.int64]:
    """Runs on a worker. Frames in order are cheap, so a task takes a run of them."""
    counts = np.zeros(spots.shape[:-1], np.int64)
    for frame in part:
        counts += frame.sight(eye, spots)
    return counts


def exposure(client: Client, recording: stillframe.Recording, eye: ArrayLike,
             spots: NDArray[np.float32]) -> NDArray[np.float64]:
    """The share of the frames in which the eye sees each spot."""
    shared_spots = client.scatter(spots, broadcast=True)
    # Each slice travels as a path and a range.
    parts = [recording[first:first + FRAMES_PER_TASK]
             for first in range(0, len(recording), FRAMES_PER_TASK)]
    tasks = [client.submit(count_sightings, part, eye, shared_spots) for part in parts]
    total = np.zeros(spots.shape[:-1])
    while tasks:
        total += tasks.pop(0).result()
    return total / len(recording)


def local_cluster(workers: int) -> SpecCluster:
    """Worker processes that only this machine can reach, with no dashboard. A LocalCluster would
    still serve status pages on every interface."""
    private = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    worker = {"cls": Nanny, "options": dict(private, nthreads=1)}
    return SpecCluster(scheduler={"cls": Scheduler, "options": dict(private, port=0)},
                       workers=dict.fromkeys(range(workers), worker))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording")
    parser.add_argument("output", help="a NumPy .npy file")
    parser.add_argument("--eye", type=float, nargs=3, required=True, metavar=("X", "Y", "Z"))
    parser.add_argument("--height", type=float, default=1.7, help="of the spots, in metres")
    parser.add_argument("--side", type=int, default=256, help="spots along each side of the map")
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="of the local cluster")
    parser.add_argument("--scheduler", help="the address of a running cluster")
    options = parser.parse_args()

    with contextlib.ExitStack() as stack:
        recording = stack.enter_context(stillframe.open(options.recording))
        spots = grid_over(recording[0], options.height, options.side)
        cluster = options.scheduler or stack.enter_context(local_cluster(options.workers))
        client = stack.enter_context(Client(cluster))
        np.save(options.output, exposure(client, recording, options.eye, spots))


if __name__ == "__main__":
    main()

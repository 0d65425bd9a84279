import numpy as np
import pytest

import stillframe as sf


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def row():
    """Unit spheres at x = 0, 10, 20, 30, with user ids from 100 and a layer each."""
    world = sf.World()
    bodies = world.add(sf.sphere(1), [(x, 0, 0) for x in (0, 10, 20, 30)],
                       user=100 + np.arange(4), layers=[1, 2, 4, 8])
    return world, bodies, world.capture()


def _record_flight(path, frames=10, speed=1, overwrite=False):
    world = sf.World()
    ball = world.add(sf.sphere(1), user=5)
    hashes = []
    with sf.Recorder(path, overwrite=overwrite) as recorder:
        recorder.set_name(5, "bäll")
        for index in range(frames):
            world.set_poses(ball, (speed * index, 0, 0))
            world.set_stamp(100 + 2 * index, index / 4)
            snapshot = world.capture()
            recorder.append(snapshot)
            hashes.append(snapshot.hash())
    return hashes


@pytest.fixture
def record_flight():
    """Records a unit ball that is at x = speed * i in frame i, and returns the frames' hashes."""
    return _record_flight

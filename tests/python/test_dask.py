"""The Dask example, on worker processes of this machine."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import stillframe as sf

EXAMPLE = Path(__file__).parents[2] / "tools/python/examples/exposure.py"


def test_the_example_maps_the_share_of_frames_with_an_open_door(tmp_path):
    pytest.importorskip("distributed")
    world = sf.World()
    world.add(sf.box((10, 0.1, 10)))
    door = world.add(sf.box((0.1, 5, 10)))
    with sf.Recorder(tmp_path / "door.still") as recorder:
        for tick in range(400):
            world.set_enabled(door, tick >= 100)
            recorder.append(world.capture())

    subprocess.run([sys.executable, EXAMPLE, "door.still", "map.npy", "--eye", "-5", "2", "0",
                    "--side", "4", "--workers", "2"], cwd=tmp_path, check=True)
    assert np.load(tmp_path / "map.npy").tolist() == [[1, 1, 0.25, 0.25]] * 4


def test_dask_tells_slices_and_frames_apart(tmp_path, record_flight):
    tokenize = pytest.importorskip("dask.base").tokenize
    record_flight(tmp_path / "flight.still")
    one, other = sf.open(tmp_path / "flight.still"), sf.open(tmp_path / "flight.still")
    assert tokenize(one[2], one[:2]) == tokenize(other[2], other[:2])
    assert len({tokenize(x) for x in (one[2], one[3], one[:2], one[:3])}) == 4

"""Recordings as sequences, as files, and as references."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import stillframe as sf

GOLDEN = Path(__file__).parents[1] / "recording/golden/version1.still"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "flïght.still"


def test_a_recording_is_a_sequence_of_frames(path, record_flight):
    hashes = record_flight(path)
    with sf.open(path) as recording:
        assert len(recording) == 10
        assert [frame.hash() for frame in recording] == hashes
        assert [frame.index for frame in reversed(recording[7:])] == [9, 8, 7]
        assert list(recording[::-4].ticks) == [118, 110, 102]
        assert list(recording[:2].times) == [0, 0.25]
        assert len(recording[5:5].ticks) == 0
        assert recording[2:].at_tick(106).index == 3
        assert (recording.names, recording.version, recording.torn) == ({5: "bäll"}, 1, False)
        last = recording[-1]
        with pytest.raises(IndexError, match="no frame 10"):
            recording[10]
        with pytest.raises(LookupError, match="from 100 to 118"):
            recording.at_tick(107)
        with pytest.raises(sf.MissingTickError, match="outside this part"):
            recording[:2].at_tick(106)
    assert last.raycast((-1, 0, 0), (1, 0, 0)).distance[0] == 9
    with pytest.raises(ValueError, match="closed"):
        recording[0]


def test_the_golden_file_opens():
    recording = sf.open(GOLDEN)
    recording.verify()
    assert recording[0].bodies().user.tolist() == [1, 2 ** 64 - 1]
    assert recording.names[2 ** 64 - 1] == "=café"


def test_a_file_is_overwritten_only_when_asked(path, record_flight):
    record_flight(path)
    with pytest.raises(OSError, match="it exists"):
        sf.Recorder(path)
    with pytest.raises(ValueError, match="null character"):
        sf.Recorder(f"{path}\0.new", overwrite=True)
    assert len(sf.open(path)) == 10
    recorder = sf.Recorder(path, overwrite=True)
    with pytest.raises(TypeError, match="Snapshot"):
        recorder.append(sf.World())
    del recorder
    assert (len(sf.open(path)), sf.open(path).torn) == (0, False)


def test_a_closed_recorder_says_so(path):
    with sf.Recorder(path) as recorder:
        recorder.close()
    with pytest.raises(ValueError, match="closed"):
        recorder.append(sf.World().capture())


def test_bad_files_raise_with_the_c_message(path, record_flight):
    with pytest.raises(sf.FileError, match="flïght.still': No such file"):
        sf.open(path)
    record_flight(path)
    data = bytearray(path.read_bytes()[:-1])
    data[data.index(b"DIFF", data.index(b"DIFF") + 1)] ^= 1
    path.write_bytes(data)
    with pytest.raises(sf.CorruptFileError, match="chunk 2 .* damaged header"):
        sf.open(path)
    salvaged = pickle.loads(pickle.dumps(sf.open(path, salvage=True)))
    assert (len(salvaged), salvaged.torn) == (1, True)
    with pytest.raises(sf.CorruptFileError, match="chunk 2"):
        salvaged.verify()


def test_pickles_are_small_and_work_in_another_process(path, record_flight, monkeypatch):
    hashes = record_flight(path)
    monkeypatch.chdir(path.parent)
    recording = sf.open(path.name)
    monkeypatch.chdir(os.path.dirname(sys.executable))
    data = pickle.dumps((recording[4:8], recording[9]))
    assert len(data) < 400 + 2 * len(str(path))
    script = ("import pickle, sys; part, frame = pickle.load(sys.stdin.buffer);"
              "print(*[f.hash() for f in [*part, frame]])")
    output = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True,
                            check=True)
    assert [int(word) for word in output.stdout.split()] == hashes[4:8] + hashes[9:]


def test_a_reference_follows_a_growing_file_and_refuses_a_replaced_one(path, record_flight):
    record_flight(path, frames=3)
    early = pickle.dumps(sf.open(path))
    assert pickle.loads(early)[2].tick == 104
    hashes = record_flight(path, frames=6, overwrite=True)
    late = pickle.dumps(sf.open(path)[5])
    assert pickle.loads(late).hash() == hashes[5]
    assert [frame.hash() for frame in pickle.loads(early)] == hashes[:3]

    others = record_flight(path, frames=6, speed=2, overwrite=True)
    assert pickle.loads(pickle.dumps(sf.open(path)[5])).hash() == others[5]
    with pytest.raises(sf.FileError, match="no longer the recording"):
        pickle.loads(late).hash()


def test_threads_share_one_recording(path, record_flight):
    hashes = record_flight(path, frames=50)
    recording = sf.open(path)
    for shared in (recording, pickle.loads(pickle.dumps(recording))):
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda i: shared[i % 50].hash(), range(500))) == hashes * 10

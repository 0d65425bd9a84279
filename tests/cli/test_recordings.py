"""info, verify, diff, export and simulate."""

import os
import resource
import subprocess
from pathlib import Path

import pytest


def test_info_counts_nested_triangles_and_leaves_out_a_disabled_body(stillframe, match):
    info = stillframe.json("info match.still")
    assert [info[key] for key in ("frames", "tick", "bodies", "triangles")] == [12, 100, 11, 4]
    assert info["bounds"]["min"] == pytest.approx([-20, -2, -20], abs=1e-3)
    assert info["bounds"]["max"] == pytest.approx([20, 10, 20], abs=1e-3)
    assert stillframe.json("info -", stdin=match.read_bytes()) == info
    assert b"\nbodies: 11\n" in stillframe.run("info match.still").stdout


def test_verify_names_a_bad_chunk_and_accepts_a_torn_tail(stillframe, match):
    assert stillframe.json("verify match.still")["complete"]
    data = bytearray(match.read_bytes())
    torn = stillframe.json("verify -", stdin=data[:len(data) * 4 // 5])
    assert torn["valid"] and not torn["complete"] and 0 < torn["frames"] <= 12
    data[len(data) // 2] ^= 1
    assert "chunk" in stillframe.refusal("verify -", stdin=data)


def test_diff_lists_what_moved_and_what_went(stillframe, match):
    def changes(line):
        return [(row["change"], row["body"], row["dx"]) for row in stillframe.json(line)]

    assert changes("diff match.still") == [("moved", 1, 9), ("removed", 2, None)]
    assert changes("diff match.still --tick 109 --tick 107") == [
        ("moved", 1, -2), ("added", 2, None)]
    assert changes("diff match.still match.still --frame 3") == []


def test_diff_finds_the_tick_at_which_two_recordings_part(stillframe, match):
    subprocess.run([os.environ["WRITE_MATCH"], "slipped.still", "106"], check=True)
    rows = stillframe.json("diff match.still slipped.still")
    assert [(row["tick"], row["name"], row["dx"]) for row in rows] == [(106, "door", 0.5)]
    assert stillframe.json("diff match.still match.still") == []


@pytest.mark.parametrize("name", ["frame.glb", "frame.gltf"])
def test_an_export_of_every_shape_answers_rays_as_the_frame_does(stillframe, match, name):
    assert stillframe.json("export match.still --tick 103 -o", name)["bodies"] == 9
    spots = [(-10, -10), (10, -10), (3, 0), (-17.2, 15), (-12.3, 15.2), (-8.3, 15), (-4.1, 15.2),
             (1, 15), (2.5, 15.5), (3.5, 14.5), (8, 15), (12, 17), (15, 18)]
    rays = ("ox,oz,oy\n" + "".join(f"{x},{z},20\n" for x, z in spots)).encode()
    cast = "cast --rays - --direction 0,-1,0"
    ours = stillframe.json(f"{cast} match.still --tick 103", stdin=rays)
    exported = stillframe.json(f"{cast} --skip-back-faces", name, stdin=rays)
    assert len({hit["name"] for hit in ours}) == 9
    assert [hit["name"] for hit in exported] == [hit["name"] for hit in ours]
    assert [hit["y"] for hit in exported] == pytest.approx([hit["y"] for hit in ours], abs=0.02)


DROP = "simulate yard.obj --bodies 9 --radius 0.2 --area 3,-5,7,5 --seconds 3"


def test_dropped_bodies_land_on_the_floor_the_same_way_each_time(stillframe, yard):
    summary = stillframe.json(f"{DROP} -o drop.still -j 1")
    assert summary == {"frames": 181, "dropped": 9, "fell_off": 0}
    assert stillframe.run(f"{DROP} -o - -j 3").stdout == Path("drop.still").read_bytes()
    assert stillframe.json("info drop.still --frame last")["time"] == pytest.approx(3)
    first, last = (stillframe.json("info drop.still --bodies --frame", at) for at in ("0", "last"))
    assert [body["name"] for body in last[:4]] == ["floor", "wall", "ball 1", "crate 2"]
    assert all(0.1 < end["y"] < 0.25 < start["y"] for start, end in zip(first[2:], last[2:]))


def test_a_level_without_a_floor_is_refused(stillframe):
    wall = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    assert "is y up?" in stillframe.refusal("simulate - -o drop.still", stdin=wall)


def test_a_full_disk_is_an_error_that_keeps_the_earlier_frames(stillframe, yard):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    assert "too large" in stillframe.refusal(f"{DROP} -o drop.still", preexec_fn=fill_disk)
    assert 0 < stillframe.json("verify drop.still")["frames"] < 181

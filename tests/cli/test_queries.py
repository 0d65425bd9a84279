"""The six queries, on scenes whose answers are plain arithmetic."""

import os
import pty
import subprocess
import time
from pathlib import Path

import pytest

DOWN = "--direction 0,-1,0"
BALL = '=SUM(A1), "ball"'


def test_a_hit_has_its_distance_point_normal_and_name(stillframe, yard):
    assert stillframe.json("cast yard.obj --origin -3,1,2 --direction 9,0,0") == [{
        "query": 0, "found": True, "distance": 3, "x": 0, "y": 1, "z": 2,
        "nx": -1, "ny": 0, "nz": 0, "inside": False, "body": 1, "user": 1, "name": "wall",
        "part": None, "triangle": 1, "material": 0}]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_rays_of_several_blocks_come_back_in_order(stillframe, yard, threads):
    count = 12000
    rays = "ox,oy,oz,dx,dy,dz,reach,note\n" + "".join(
        f"5,{i + 1},5,0,-2,0,{'' if i % 3 else 0.5},{'padding' * 28}\n" for i in range(count))
    rows = stillframe.rows("cast yard.obj --rays - -j", threads, stdin=rays.encode())
    assert [(row["query"], row["found"]) for row in rows] == [
        (str(i), "1" if i % 3 else "0") for i in range(count)]
    assert [float(row["distance"]) for row in rows] == pytest.approx(
        [i + 1 if i % 3 else float("inf") for i in range(count)])


def test_a_pipe_gets_each_answer_before_it_asks_again(stillframe, yard):
    with subprocess.Popen([stillframe.path, "cast", yard, "--rays", "-", *DOWN.split()], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"ox,oy,oz\n5,1,5\n")
        assert process.stdout.readline().startswith(b"query,found,distance,")
        assert process.stdout.readline().startswith(b"0,1,1,")
        process.stdin.write(b"5,2,5\n")
        assert process.stdout.readline().startswith(b"1,1,2,")
    assert process.returncode == 0


def test_a_terminal_sees_progress_and_the_results_do_not(stillframe, yard):
    screen, terminal = pty.openpty()
    with subprocess.Popen([stillframe.path, "nearest", yard, "--points", "-"], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=terminal) as process:
        process.stdin.write(b"x,y,z\n5,1,5\n")
        process.stdout.readline()
        time.sleep(0.4)
        assert b"\r" not in process.communicate(b"5,2,5\n")[0]
    os.close(terminal)
    assert b"\rnearest: " in os.read(screen, 1000)
    os.close(screen)


@pytest.mark.parametrize("row, cause", [
    ("5,1,5,0,0,0", "rays.csv: row 1002: "), ("5,1,five,0,-1,0", 'row 1002, column oz: "five"')])
def test_a_bad_row_stops_the_stream_after_the_good_ones(stillframe, yard, row, cause):
    Path("rays.csv").write_text("ox,oy,oz,dx,dy,dz\n" + "5,1,5,0,-1,0\n" * 1000 + row + "\n")
    result = stillframe.run("cast yard.obj --rays rays.csv", status=1)
    assert cause in result.stderr.decode()
    assert result.stdout.count(b"\n") == 1001


def test_a_header_alone_gives_a_header_alone(stillframe, yard):
    assert stillframe.rows("nearest yard.obj --points -", stdin=b"x,y,z") == []
    assert stillframe.json("nearest yard.obj --points -", stdin=b"x,y,z") == []


def test_a_name_like_a_formula_stays_text_and_a_user_id_keeps_every_digit(stillframe, match):
    ray = f"cast match.still --origin -10,5,-10 {DOWN}"
    assert stillframe.rows(ray)[0]["name"] == "'" + BALL
    hit = stillframe.json(ray)[0]
    assert (hit["name"], hit["user"]) == (BALL, 2**64 - 99)


@pytest.mark.parametrize("origin, options, distance", [
    ("-10,5,-10", [], 3), ("-10,5,-10", ["--layers", "1"], 5),
    ("-10,5,-10", ["--exclude-layers", "0x2"], 5), ("-10,5,-10", ["--ignore", BALL], 5),
    ("-10,5,-10", ["--ignore", "2", "--ignore", "floor"], None),
    ("10,5,-10", [], 5), ("10,5,-10", ["--sensors"], 3),
    ("-10,1,-10", [], 0), ("-10,1,-10", ["--skip-inside"], 1),
    ("-10,6,-10", ["--reach", "3"], None), ("-10,5,-10", ["--min-distance", "4"], 4),
])
def test_options_say_what_a_ray_sees(stillframe, match, origin, options, distance):
    hit = stillframe.json(f"cast match.still --origin {origin} {DOWN}", *options)[0]
    assert hit["distance"] == (distance and pytest.approx(distance))


@pytest.mark.parametrize("choice, frames, blocked", [
    ("--frame all", list(range(12)), [3, 6, 7]),
    ("--frame 3:7:2", [3, 5, 7], [3, 7]),
    ("--frame 10:last", [10, 11], []),
    ("--tick 103:106", [3, 6, 7, 8], [3, 6, 7]),  # not the frames that were rolled back
    ("--tick :101", [0, 1], []),
])
def test_a_range_asks_every_line_of_each_frame(stillframe, match, choice, frames, blocked):
    rows = stillframe.json(f"sight match.still --from 4,1,-5 --lines - {choice}",
                           stdin=b"tx;ty;tz\n4;1;5\n4;1;-0,5\n")
    assert [(row["frame"], row["query"], row["visible"]) for row in rows] == [
        (frame, query, query == 1 or frame not in blocked) for frame in frames for query in (0, 1)]


@pytest.mark.parametrize("choice, x", [
    ("", 0), ("--frame 4", 54), ("--tick 104", 4), ("--frame last", 9)])
def test_one_frame_is_chosen_by_number_or_tick(stillframe, match, choice, x):
    assert stillframe.json(f"info match.still --bodies {choice}")[1]["x"] == x


def test_what_a_recording_lacks_is_named(stillframe, match):
    ranges = "its frames are 0 to 11, and its ticks 100 to 109"
    assert ranges in stillframe.refusal("info match.still --frame 12")
    assert ranges in stillframe.refusal("nearest match.still --at 0,0,0 --tick 5:9")
    assert 'named "gate"' in stillframe.refusal("nearest match.still --at 0,0,0 --ignore gate")


def test_overlap_lists_each_body_or_says_that_there_is_none(stillframe, yard):
    poses = b"x,y,z,qz,qw\n1,1,0,0,1\n1,1,0,0.70711,0.70711\n5,9,5,,\n0,0,0,,\n"
    rows = stillframe.json("overlap yard.obj --shape box:2,0.1,0.1 --poses -", stdin=poses)
    assert [(row["query"], row["name"]) for row in rows] == [
        (0, "wall"), (1, "floor"), (2, None), (3, "floor"), (3, "wall")]


def test_overlap_lists_more_bodies_than_its_first_guess(stillframe):
    model = "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + "".join(f"o {i}\nf 1 2 3\n" for i in range(200))
    rows = stillframe.rows("overlap - --shape sphere:1 --at 0,0,0", stdin=model.encode())
    assert [row["name"] for row in rows] == [str(i) for i in range(200)]


@pytest.mark.parametrize("shape, distance", [
    ("sphere:1", 8), ("box:1,2,1", 7), ("capsule:1,2", 6), ("cylinder:1,0.5", 8.5),
    ("cone:1,4", 5)])
def test_a_sweep_stops_where_its_shape_lands(stillframe, yard, shape, distance):
    hit = stillframe.json(f"sweep yard.obj --shape {shape} --origin 5,9,5 {DOWN}")[0]
    assert (hit["name"], hit["distance"]) == ("floor", pytest.approx(distance, abs=1e-3))


def test_nearest_finds_the_top_of_the_wall_within_its_reach(stillframe, yard):
    hit, miss = stillframe.json("nearest yard.obj --points -", stdin=b"x,y,z,reach\n3,8,1\n3,8,1,4")
    assert [hit[key] for key in ("distance", *"xyz")] == pytest.approx([5, 0, 4, 1], abs=1e-5)
    assert not miss["found"]


def test_pick_finds_a_wall_seen_edge_on_only_with_a_tolerance(stillframe, yard):
    camera = "--eye 0,10,0 --target 0,0,0 --fov 90 --size 100x100"
    exact, near = stillframe.json(f"pick yard.obj {camera} --pixels -",
                                  stdin=b"x,y,tolerance\n74,9,0\n52,50,4\n")
    assert (exact["x"], exact["z"]) == pytest.approx((4.9, -8.1), abs=1e-3)
    assert (exact["name"], near["name"]) == ("floor", "wall")

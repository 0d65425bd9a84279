"""render, viewshed and the demo."""

import math
import struct
import zlib
from pathlib import Path

import pytest

FROM_ABOVE = "--eye 5,20,0 --target 5,0,0 --fov 90 --size 40x40"  # a metre of floor to a pixel


def paeth(left, up, corner):
    return min((left, up, corner), key=lambda value: abs(left + up - corner - value))


def read_png(data, row_count=None):
    """Rows of (red, green, blue)."""
    assert data.startswith(b"\x89PNG")
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    assert (depth, kind) == (8, 2)
    packed, at = b"", 8
    while at < len(data):
        size, name = struct.unpack(">I4s", data[at:at + 8])
        packed += data[at + 8:at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    raw, stride, rows, above = zlib.decompress(packed), 3 * width + 1, [], [0] * (3 * width + 3)
    for start in range(0, (row_count or height) * stride, stride):
        guess = [lambda a, b, c: 0, lambda a, b, c: a, lambda a, b, c: b,
                 lambda a, b, c: (a + b) // 2, paeth][raw[start]]
        row = [0, 0, 0]
        for i, byte in enumerate(raw[start + 1:start + stride]):
            row.append((byte + guess(row[i], above[i + 3], above[i])) % 256)
        rows.append(list(zip(row[3::3], row[4::3], row[5::3])))
        above = row
    return rows


def render(stillframe, options):
    return read_png(stillframe.run(f"render yard.obj -o - {options}").stdout)


def test_normals_are_colours_and_misses_are_black(stillframe, yard):
    row = render(stillframe, f"--mode normal {FROM_ABOVE}")[20]
    assert (row[20], row[14], row[30]) == ((128, 255, 128), (255, 128, 128), (0, 0, 0))


def test_depth_is_white_at_the_nearest_point(stillframe, yard):
    summary = stillframe.json(f"render yard.obj -o depth.png --mode depth {FROM_ABOVE}")
    assert (summary["nearest"], summary["farthest"]) == pytest.approx((100 / 5.5, 20), rel=1e-5)
    row = read_png(Path("depth.png").read_bytes())[20]
    assert (row[14], row[20][0]) == ((255, 255, 255), pytest.approx(25.5, abs=1))


def test_the_default_camera_shows_every_body_whole_and_large(stillframe, yard):
    rows = render(stillframe, "--mode id --size 64x48")
    border = rows[0] + rows[-1] + [row[i] for row in rows for i in (0, -1)]
    pixels = [pixel for row in rows for pixel in row]
    assert set(border) == {(0, 0, 0)} and len(set(pixels)) == 3
    assert pixels.count((0, 0, 0)) < 0.75 * len(pixels)


def test_a_wall_casts_a_shadow_the_same_on_any_number_of_threads(stillframe, yard):
    rows = render(stillframe, f"{FROM_ABOVE} -j 1")
    assert sum(rows[16][15]) < 0.7 * sum(rows[16][22])
    assert render(stillframe, f"{FROM_ABOVE} -j 3") == rows


@pytest.mark.parametrize("options, area", [
    ("--eye 5,2,0", 200),
    ("--eye 5,12,0", 350),  # the wall hides 5 * 4 / (12 - 4) metres behind it
    ("--eye 5,12,0 --height 5", 400),
    ("--eye 5,3,0 --range 5", math.pi * 16),
    ("--eye 5,3,0 --look 0,-1,0 --fov 90", math.pi * 9),
    ("--eye 5,2,0 --area 2,2,-2,-2", 8),
    ("--eye 5,2,0 --ignore wall", 400),
])
def test_a_viewshed_measures_the_ground_in_sight(stillframe, yard, options, area):
    summary = stillframe.json(f"viewshed yard.obj -o map.png --pixels 160 {options}")
    assert summary["seen_square_metres"] == pytest.approx(area, rel=0.02)


def test_a_map_has_x_to_the_right_and_shows_the_floor_under_a_roof(stillframe, yard):
    yard.write_text(yard.read_text() + "v -99 5 -99\nv -99 5 199\nv 199 5 -99\nf -1 -2 -3\n")
    options = "--eye 5,2,8 --area -10,-10,10,10 --pixels 40"
    row = read_png(stillframe.run(f"viewshed yard.obj -o - {options}").stdout, 20)[19]
    hidden, seen = row[len(row) // 2 - 10], row[len(row) // 2 + 10]
    assert hidden[2] > hidden[0] and seen[0] > 2 * seen[2]


def test_a_viewshed_of_many_frames_gives_their_share(stillframe, match):
    behind_the_door = "--eye 4,1,-5 --area 3.95,4.95,4.05,5.05 --pixels 4"
    summary = stillframe.json(f"viewshed match.still -o map.png --tick all {behind_the_door}")
    assert (summary["frames"], summary["seen_share"]) == (10, pytest.approx(0.7))


def test_an_eye_follows_its_body_until_that_is_removed(stillframe, match):
    near = "viewshed match.still -fo map.png --frame all --pixels 10 --area 8,-1,10,1 --range 3"
    assert stillframe.json(f"{near} --frame 0 --body door")["seen_share"] == 0
    assert stillframe.json(f"{near} --frame last --body door")["seen_share"] == 1
    assert stillframe.json(f"{near} --body 2")["frames"] == 11


@pytest.mark.parametrize("model", ["", "yard.obj"])
def test_the_demo_reads_while_it_steps_and_draws_the_bodies(stillframe, yard, model):
    summary = stillframe.json(f"demo {model} --bodies 150 --ticks 10 --size 64x36")
    assert summary["bodies"] > 150 and summary["sight_lines"] > 0 and summary["capture_seconds"] > 0
    pixels = [pixel for row in read_png(Path("demo.png").read_bytes()) for pixel in row]
    assert len(pixels) == 64 * 36 and any(blue > red + 40 for red, _, blue in pixels[64 * 12:])

"""Cameras, picking and vision."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import stillframe as sf

# Ten pixels to the metre, with x = 0 at pixel 50.
PLAN = sf.Camera.look_at((15, 0, 9), (15, 0, 0), width=400, height=40, view_height=4)


def test_images_show_the_nearest_surface(row):
    images = row[2].render(pickle.loads(pickle.dumps(PLAN)))
    assert images.normal.shape == (40, 400, 3)
    assert list(images.user[20, [50, 100, 150, 350]]) == [100, 0, 101, 103]
    assert list(images.slot[20, [50, 100]]) == [0, sf.NO_INDEX]
    assert_allclose(images.depth[20, [50, 100]], [8, math.inf], atol=0.01)
    assert_allclose(images.normal[15, 50], (0.05, 0.45, 0.8916), atol=1e-3)


def test_clicks_and_rectangles_find_bodies(row):
    snapshot = row[2]
    assert snapshot.pick(PLAN, *PLAN.project((20, 0, 0))).user[0] == 102
    assert not snapshot.pick(PLAN, 63, 20).found[0]
    assert snapshot.pick(PLAN, 63, 20, tolerance=5).user[0] == 100
    assert list(snapshot.select(PLAN, (55, 0), (200, 40)).user) == [100, 101]
    assert list(snapshot.select(PLAN, (55, 0), (200, 40), inside=True).user) == [101]
    along = sf.Camera.look_at((-9, 0, 0), (0, 0, 0))
    assert list(snapshot.select(along, (0, 0), (640, 480), visible=True).user) == [100]
    assert along.project((-20, 0, 0)) is None


def test_matrices_may_be_square_or_as_a_renderer_holds_them():
    view = np.eye(4)
    view[:3, 3] = -3, 0, -10
    projection = np.array([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, -1, -2), (0, 0, -1, 0)])
    for matrices in ((view, projection), (view.T.ravel(), projection.T.ravel())):
        camera = sf.Camera.from_matrices(*matrices, 200, 200)
        assert_allclose(camera.project((8, 0, 0)), (150, 100), atol=1e-3)


def test_eyes_see_within_their_cone_and_reach(row):
    _, bodies, snapshot = row
    assert list(snapshot.visible_bodies((10, 0, 0), viewer=bodies[1]).user) == [100, 102]
    assert list(snapshot.visible_bodies((10, 9, 0), (0, -1, 0), 0.5).user) == [101]
    assert list(snapshot.visible_bodies((15, 9, 0), wanted=sf.Filter(layers=8)).user) == [103]
    assert snapshot.exposure(bodies[0], (0, 9, 0)) == 1
    assert snapshot.exposure(bodies[1], (-9, 0, 0)) == 0

    points = np.stack([np.arange(70), np.full(70, 5), np.zeros(70)], 1)
    seen = snapshot.sight_matrix(points[[0, 69]], points, reach=[2.5, 3.5])
    assert [np.flatnonzero(line).tolist() for line in seen] == [[0, 1, 2], [66, 67, 68, 69]]


def test_bad_cameras_and_eyes_are_named(row):
    snapshot = row[2]
    for attempt, words in [
        (lambda: sf.Camera.look_at((0, 0, 0), (1, 0, 0), field_of_view=4), "field of view"),
        (lambda: sf.Camera.from_matrices(np.eye(3), np.eye(4), 1, 1), "view must be 4 by 4"),
        (lambda: PLAN.project((math.nan, 0, 0)), "not finite"),
        (lambda: snapshot.pick(PLAN, 0, 0, tolerance=-1), "tolerance"),
        (lambda: snapshot.select(PLAN, (0, math.nan), (1, 1)), "finite"),
        (lambda: snapshot.visible_bodies((0, 0, 0), field_of_view=1), "direction"),
        (lambda: snapshot.exposure((9, 1), (0, 9, 0)), "does not hold that body"),
        (lambda: snapshot.sight_matrix((0, 0, 0), (math.nan, 0, 0)), "not finite"),
    ]:
        with pytest.raises(sf.ArgumentError, match=words):
            attempt()

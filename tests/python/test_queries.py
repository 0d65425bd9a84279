"""Queries against closed forms, and arrays as users bring them."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stillframe as sf
from stillframe._columns import BLOCK

DOWN, ALONG = (0, -1, 0), (1, 0, 0)
MANY = 2 * BLOCK + 17


def above_the_row(rng, count=MANY):
    """Points at y = 5, and how far each is from the axis of its nearest sphere."""
    ball, side = rng.integers(0, 4, count), rng.choice([-1, 1], count)
    off = np.where(rng.random(count) < 0.5, rng.uniform(0, 0.9, count), rng.uniform(1.6, 3, count))
    return np.stack([10 * ball + side * off, np.full(count, 5), np.zeros(count)], 1), ball, off


def test_rays_agree_with_the_closed_form(row, rng):
    _, bodies, snapshot = row
    origins, ball, off = above_the_row(rng)
    hits = snapshot.raycast(origins, DOWN)
    found = off < 1
    assert_array_equal(hits.found, found)
    assert_allclose(hits.distance[found], 5 - np.sqrt(1 - off[found] ** 2), atol=1e-4)
    assert_array_equal(hits.user[found], 100 + ball[found])
    assert_array_equal(hits.body[found], bodies[ball[found]])
    assert_allclose((hits.point - hits.normal)[found, 0], 10 * ball[found], atol=1e-4)
    assert not hits.distance[~found].any()
    assert (hits.triangle == sf.NO_INDEX).all()
    assert len(hits[hits.found]) == found.sum()


def test_the_other_batches_agree_with_closed_forms(row, rng):
    snapshot = row[2]
    points, ball, off = above_the_row(rng)
    found, level = off < 1, points * (1, 0, 1)
    assert_array_equal(snapshot.sight(points, points * (1, -1, 1)), ~found)
    assert_allclose(snapshot.nearest(points).distance, np.hypot(5, off) - 1, atol=1e-4)
    assert_allclose(snapshot.signed_distance(level).distance, off - 1, atol=1e-4)
    swept = snapshot.shapecast(sf.sphere(0.5), points, DOWN)
    assert_array_equal(swept.found, found)
    assert_allclose(swept.distance[found], 5 - np.sqrt(1.5 ** 2 - off[found] ** 2), atol=1e-4)
    assert_array_equal(snapshot.overlap_any(sf.sphere(0.5), level), found)
    pairs = snapshot.overlap(sf.sphere(0.5), level)
    assert_array_equal(pairs.query, np.flatnonzero(found))
    assert_array_equal(pairs.user, 100 + ball[found])


def test_overlaps_are_never_cut_short():
    world = sf.World()
    world.add(sf.sphere(0.1), np.outer(np.arange(3000), ALONG))
    radii = np.full(BLOCK + 5, 0.5)
    radii[[3, BLOCK + 1]] = 2500.5, 40.5
    pairs = world.capture().overlap(sf.sphere(1), (0, 0, 0), sizes=np.outer(radii, ALONG))
    assert_array_equal(np.bincount(pairs.query), radii + 0.5)
    assert_array_equal(pairs.body["slot"][pairs.query == 3], np.arange(2501))
    assert len(world.capture().raycast_all((-1, 0, 0), ALONG)) == 3000


def test_single_queries_list_their_results(row):
    snapshot = row[2]
    assert_allclose(snapshot.raycast_all((-5, 0, 0), ALONG, 25).distance, [4, 14, 24])
    assert_allclose(snapshot.shapecast_all(sf.sphere(1), (-5, 0, 0), ALONG, 20).distance, [3, 13])
    assert list(snapshot.nearest_k((22, 0, 0), 3).user) == [102, 103, 101]
    assert len(snapshot.nearest_k((22, 0, 0), 2 ** 31)) == 4
    assert_allclose(snapshot.penetration(sf.sphere(1), (11.5, 0, 0)).distance, [-0.5], atol=1e-6)
    assert list(snapshot.contains((20.5, 0, 0)).user) == [102]
    assert list(snapshot.overlap_bounds((5, -1, -1), (25, 1, 1)).user) == [101, 102]
    with pytest.raises(ValueError, match="one query, not 2"):
        snapshot.contains([(0, 0, 0), (1, 0, 0)])


@pytest.mark.parametrize("convert", [
    lambda a: a.astype(np.float32), lambda a: a.astype(">f8"), lambda a: a.astype(np.int16),
    np.asfortranarray, np.ndarray.tolist, lambda a: a[::-1].copy()[::-1],
    lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    lambda a: np.frombuffer(b"x" + a.tobytes(), offset=1).reshape(-1, 3),
])
def test_any_layout_of_an_array_gives_the_same_answers(row, convert):
    origins = np.array([(0., 5, 0), (4, 5, 0), (20, 7, 0)])
    assert list(row[2].raycast(convert(origins), DOWN).distance) == [4, 0, 6]


def test_arguments_broadcast(row):
    snapshot = row[2]
    eyes = np.array([(0, 5, 0), (5, 5, 0)])
    assert snapshot.sight(eyes[:, None], eyes[None] * (1, -1, 1)).tolist() == [
        [False, True], [True, True]]
    assert list(snapshot.raycast(eyes[0], DOWN, [3.9, 4]).found) == [False, True]
    assert snapshot.raycast(eyes[0], DOWN).point.shape == (1, 3)
    assert snapshot.raycast(np.empty((0, 3)), DOWN).point.shape == (0, 3)
    assert len(snapshot.overlap(sf.sphere(1), [])) == 0


def test_filters_choose_bodies(row):
    world, bodies, _ = row
    world.add(sf.sphere(1), (-3, 0, 0), sensor=True, user=1)
    snapshot = world.capture()

    def first(**options):
        return snapshot.raycast((-5, 0, 0), ALONG, filter=sf.Filter(**options)).user[0]

    assert first() == first(linear_scan=True) == 100
    assert first(include_sensors=True) == 1
    assert first(layers=4 | 8) == first(exclude_layers=3) == first(ignore=bodies[:2]) == 102
    assert first(ignore=(bodies[0], bodies[1])) == 102 and first(ignore=()) == 100
    assert first(accept=lambda candidate: candidate.user == 103) == 103
    assert list(snapshot.raycast((-5, 0, 0), ALONG, ignore=bodies[:2]).user) == [101, 100]
    assert snapshot.sight((0, 0, 0), (10, 0, 0), viewer=bodies[0], target=bodies[1])


def test_accept_is_told_the_query_and_may_raise(row):
    origins = np.tile((0, 5, 0), (BLOCK + 3, 1))
    last = sf.Filter(accept=lambda candidate: candidate.query == BLOCK + 2)
    for query in (lambda f: row[2].raycast(origins, DOWN, filter=f).found,
                  lambda f: row[2].signed_distance(origins, 4.5, filter=f).found):
        assert list(np.flatnonzero(query(last))) == [BLOCK + 2]
        with pytest.raises(ZeroDivisionError):
            query(sf.Filter(accept=lambda candidate: 1 / 0))


def test_a_bad_element_is_named_with_the_c_message(row):
    snapshot = row[2]
    directions = np.ones((MANY, 3))
    directions[BLOCK + 4] = 0
    with pytest.raises(sf.ArgumentError, match=f"ray {BLOCK + 4}: .*has no length") as bad:
        snapshot.raycast((0, 0, 0), directions)
    copy = pickle.loads(pickle.dumps(bad.value))
    assert (copy.status, str(copy)) == (sf.Status.INVALID_ARGUMENT, str(bad.value))

    nan = [[(0, 0, 0), (np.nan, 0, 0)]]
    for query in (lambda: snapshot.sight(nan, DOWN), lambda: snapshot.nearest(nan),
                  lambda: snapshot.overlap(sf.sphere(1), nan),
                  lambda: snapshot.signed_distance(nan),
                  lambda: snapshot.shapecast(sf.sphere(1), nan, DOWN)):
        with pytest.raises(ValueError, match=r"\(0, 1\): .*not finite"):
            query()
    with pytest.raises(sf.Error, match="beyond the limit") as bad:
        snapshot.contains((1e20, 0, 0))
    assert bad.value.status == sf.Status.OVER_LIMIT


def test_arrays_that_make_no_sense_are_refused(row):
    snapshot = row[2]
    with pytest.raises(ValueError, match=r"origins must have 3 numbers.*\(3, 5\)"):
        snapshot.raycast(np.zeros((3, 5)), DOWN)
    with pytest.raises(ValueError, match=r"origins \(2, 3\), directions \(4, 3\)"):
        snapshot.raycast(np.zeros((2, 3)), np.ones((4, 3)))
    with pytest.raises(TypeError, match="directions must be real"):
        snapshot.raycast(DOWN, ["1", "2", "3"])
    with pytest.raises(TypeError, match="origins"):
        snapshot.raycast(None, DOWN)
    for slots in (1, [0, 1], np.arange(2)):
        with pytest.raises(TypeError, match="ignore"):
            snapshot.raycast(DOWN, DOWN, ignore=slots)
    with pytest.raises(ValueError, match="layers must be from 0"):
        snapshot.raycast(DOWN, DOWN, filter=sf.Filter(layers=1 << 32))
    with pytest.raises(TypeError, match="Shape"):
        snapshot.overlap(1.0, DOWN)


def test_threads_query_while_the_world_moves_on(row, rng):
    world, bodies, snapshot = row
    origins, _, off = above_the_row(rng)

    def work(index):
        world.set_poses(bodies, (0, index, 50))
        world.capture()
        return snapshot.raycast(origins, DOWN).found

    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(work, range(16)):
            assert_array_equal(found, off < 1)


def test_calls_release_the_gil():
    from ctypes import _FUNCFLAG_PYTHONAPI
    assert not sf._native.lib.still_raycast_batch._flags_ & _FUNCFLAG_PYTHONAPI

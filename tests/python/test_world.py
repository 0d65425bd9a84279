"""Shapes, the live world, and looking inside snapshots."""

import copy
import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stillframe as sf

DOWN = (0, -1, 0)
CUBE = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
SQUARE = [(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)], [(0, 1, 2), (0, 2, 3)]
MATERIALS = [(0.5, 0, 1000, 7), (0.1, 0.2, 300, 9)]


def drop_on(shape, origins):
    world = sf.World()
    world.add(shape)
    return world.capture().raycast(origins, DOWN)


@pytest.mark.parametrize("shape, top", [
    (sf.sphere(2), 2), (sf.box((1, 3, 1)), 3), (sf.capsule(1, 4), 5), (sf.cylinder(1, 4), 4),
    (sf.cone(1, 6), 6), (sf.hull(CUBE), 1), (sf.hull(CUBE).scaled((1, 7, 1)), 7),
    (sf.hull(CUBE).scaled(2), 2), (sf.mesh(*SQUARE).offset((0, 8, 0)), 8),
    (sf.heightfield(np.full((2, 3), 1.5)), 1.5),
    (sf.compound([sf.sphere(1), sf.hull(CUBE)], [(0, 0, 0), (0, 3, 0)]), 4),
])
def test_each_shape_has_its_top_where_it_should(shape, top):
    assert_allclose(drop_on(shape, (0, 10, 0)).distance, 10 - top, atol=1e-5)


def test_triangles_cells_and_parts_have_their_own_materials():
    square = sf.mesh(*SQUARE, materials=MATERIALS, material_indices=[1, 0])
    hits = drop_on(square, [(-0.5, 1, 0.5), (0.5, 1, -0.5)])
    assert (list(hits.triangle), list(hits.material["id"])) == ([0, 1], [9, 7])

    field = sf.heightfield([[0, 1, 2, 3], [0, 1, 2, 3]], 2, 5, holes=[[False, True, False]],
                           materials=MATERIALS, material_indices=[[0, 0, 1]])
    hits = drop_on(field, [(1, 9, 4), (3, 9, 4), (5, 9, 4)])
    assert_allclose(hits.distance, [8.5, 0, 6.5])
    assert list(hits.material["id"]) == [7, 0, 9]

    pair = sf.compound([sf.sphere(1)] * 2, [(0, 0, 0), (5, 0, 0)], materials=MATERIALS,
                       material_indices=[0, 1])
    hits = drop_on(pair, (5, 9, 0))
    assert (hits.part[0], hits.material["id"][0]) == (1, 9)


@pytest.mark.parametrize("make, words", [
    (lambda: sf.mesh(SQUARE[0], [(0, 1, 90)]), "triangle 0 uses vertex 90"),
    (lambda: sf.mesh(SQUARE[0], [(0, 1, -1)]), "triangles must be from 0"),
    (lambda: sf.mesh(SQUARE[0], [(0, 1, 2, 3)] * 3), "3 indices each"),
    (lambda: sf.mesh(*SQUARE, materials=MATERIALS), r"each triangle \(2\), not 0"),
    (lambda: sf.mesh(*SQUARE, material_indices=[0, 0]), "need materials"),
    (lambda: sf.heightfield([1, 2, 3]), "grid"),
    (lambda: sf.heightfield(np.zeros((3, 3)), holes=[0, 1]), r"each cell \(4\)"),
    (lambda: sf.hull(SQUARE[0]), "volume|plane"),
    (lambda: sf.sphere(1).scaled(2), "cannot be scaled"),
    (lambda: sf.World().add(sf.sphere(-1)), "body 0: .*radius"),
    (lambda: sf.World().add(sf.sphere(1), motion=9), "motion"),
    (lambda: sf.World(gravity=(0, np.nan, 0)), "gravity"),
    (lambda: sf.World().step(-1), "step"),
])
def test_bad_input_is_named(make, words):
    with pytest.raises(sf.ArgumentError, match=words):
        make()


def test_a_world_from_arrays_lists_them_back(rng):
    positions, sizes = rng.normal(size=(9000, 3)), rng.uniform(1, 2, (9000, 3))
    users = [2 ** 64 - 1, *range(8999)]
    world = sf.World()
    handles = world.add(sf.box((1, 1, 1)), positions, sizes=sizes, user=users,
                        material=MATERIALS[1])
    bodies = world.capture().bodies()
    assert_array_equal(bodies.body, handles)
    assert_array_equal(bodies.position, positions.astype(np.float32))
    assert_allclose(bodies.max - bodies.min, 2 * sizes, atol=1e-4)
    assert bodies.user.tolist() == users
    assert (bodies.kind == sf.ShapeKind.BOX).all() and (bodies.material["id"] == 9).all()
    assert_allclose(world.capture().bounds()[1], (positions + sizes).max(0), atol=1e-4)


def test_a_refused_body_takes_the_others_with_it():
    world = sf.World()
    with pytest.raises(ValueError, match="body 2: .*not finite"):
        world.add(sf.sphere(1), [(0, 0, 0), (1, 0, 0), (np.inf, 0, 0)])
    assert world.capture().body_count == 0


def test_a_diff_names_each_kind_of_change(row):
    world, bodies, before = row
    added = world.add([sf.sphere(1), sf.box((1, 1, 1))], user=[7, 8])
    world.set_poses(bodies[0], (0, 1, 0))
    world.set_layers(bodies[1], 64)
    world.remove(bodies[3])
    changes = before.diff(world.capture())
    assert list(changes.user) == [100, 101, 103, 7, 8]
    assert [np.flatnonzero(kind).tolist() for kind in (
        changes.moved, changes.changed, changes.removed, changes.added)] == [[0], [1], [2], [3, 4]]
    assert_array_equal(changes.after[3:], added)

    world.add(sf.sphere(1), np.zeros((2000, 3)))
    assert len(before.diff(world.capture())) == 2005
    with pytest.raises(sf.Error) as stale:
        world.set_poses(bodies, (0, 0, 0), (0, 0, 0, 1))
    assert stale.value.status == sf.Status.STALE_HANDLE and "body 3" in str(stale.value)


def test_edits_reach_the_next_capture_and_not_the_last(row):
    world, bodies, before = row
    world.set_poses(bodies, rotations=(0, 1, 0, 0))
    world.set_shape(bodies[1], sf.hull(CUBE).scaled(2))
    world.set_enabled(bodies[2:], [False, True])
    world.set_material(bodies, MATERIALS[0])
    above = [(x, 5, 0) for x in (0, 10, 20, 30)]
    hits = world.capture().raycast(above, DOWN)
    assert_allclose(hits.distance, [4, 3, 0, 4], atol=1e-5)
    assert list(hits.material["id"]) == [7, 7, 0, 7]
    assert_allclose(before.raycast(above, DOWN).distance, 4)
    assert_array_equal(world.get(bodies).rotation, [(0, 1, 0, 0)] * 4)
    assert sf.World(before).capture().hash() == before.hash() != world.capture().hash()


def test_an_edit_takes_one_value_or_one_for_each_body(row):
    world, bodies, _ = row
    for edit in (lambda: world.set_layers(bodies[0], [1, 2]),
                 lambda: world.set_layers(bodies, [1, 2]),
                 lambda: world.set_poses(bodies[0], np.zeros((2, 3))),
                 lambda: world.set_poses(bodies, np.zeros((2, 3)), (0, 0, 0, 1))):
        with pytest.raises(ValueError, match="shapes do not match"):
            edit()
    world.remove(bodies[:0])
    world.set_poses(bodies[:0], (0, 0, 0))
    with pytest.raises(sf.Error, match="body 0") as refused:
        world.apply_impulse(bodies, (1, 0, 0))
    assert refused.value.status == sf.Status.WRONG_MOTION


def test_interpolation_blends_positions(row):
    world, bodies, before = row
    world.set_poses(bodies[0], (0, 8, 0))
    assert_allclose(before.interpolate(world.capture(), 0.25).bodies().position[0], (0, 2, 0))


def test_steps_agree_with_free_fall_and_impulse_over_mass():
    world = sf.World(gravity=(0, -10, 0))
    balls = world.add(sf.sphere(1), [(0, 0, 0), (0, 0, 9)], mass=[2, 4])
    world.set_motion(balls, sf.Motion.DYNAMIC)
    world.set_velocity(balls, (1, 0, 0))
    world.apply_impulse(balls, (8, 0, 0))
    for _ in range(60):
        world.step()
    assert_allclose(world.get(balls).linear_velocity, [(5, -10, 0), (3, -10, 0)], atol=1e-3)
    assert_allclose(world.get(balls).position[:, 1], -5, atol=0.1)
    snapshot = world.capture()
    assert (snapshot.tick, snapshot.time) == (60, pytest.approx(1))


def test_a_snapshot_outlives_its_world_and_shapes():
    world = sf.World()
    world.add(sf.compound([sf.mesh(*SQUARE).scaled(3)]))
    snapshot = copy.copy(world.capture())
    del world
    gc.collect()
    assert snapshot.raycast((2, 5, 0), DOWN).distance[0] == 5


def test_what_lives_in_memory_refuses_to_be_pickled(row):
    for thing in (row[0], row[2], sf.hull(CUBE)):
        with pytest.raises(TypeError, match="send the recording"):
            pickle.dumps(thing)
    ball = pickle.loads(pickle.dumps(sf.sphere(2).offset((0, 1, 0))))
    assert drop_on(ball, (0, 5, 0)).distance[0] == 2

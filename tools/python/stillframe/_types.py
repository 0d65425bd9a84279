"""The C structures, under their C names. tests/python/test_layout.py holds them to the headers."""

import ctypes
import functools
from ctypes import (CFUNCTYPE, POINTER, Structure, c_bool, c_char, c_double, c_float, c_int,
                    c_size_t, c_uint32, c_uint64, c_void_p)
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _named(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class still_vec3(Structure):
    _fields_ = _named(c_float, "x y z")


class still_quat(Structure):
    _fields_ = _named(c_float, "x y z w")


class still_pose(Structure):
    _fields_ = [("position", still_vec3), ("rotation", still_quat)]


class still_bounds(Structure):
    _fields_ = _named(still_vec3, "min max")


class still_material(Structure):
    _fields_ = [*_named(c_float, "friction restitution density"), ("id", c_uint32)]


class still_body(Structure):
    _fields_ = _named(c_uint32, "slot generation")


class still_owner(Structure):
    _fields_ = _named(c_uint64, "world token") + _named(c_uint32, "source_slot source_generation")


class still_stamp(Structure):
    _fields_ = [("tick", c_uint64), ("time", c_double)]


class still_error(Structure):
    _fields_ = [("status", c_int), ("message", c_char * 256)]


class still_shape(Structure):
    _fields_ = [("kind", c_int), ("size", still_vec3), ("geometry", c_void_p),
                ("offset", still_pose)]


class still_part(Structure):
    _fields_ = [("shape", still_shape), ("pose", still_pose)]


_MATERIALS = [("materials", c_void_p), ("material_count", c_size_t), ("material_indices", c_void_p)]


class still_hull_desc(Structure):
    _fields_ = [("points", c_void_p), ("point_count", c_size_t),
                *_named(c_void_p, "allocator cache")]


class still_compound_desc(Structure):
    _fields_ = [("parts", c_void_p), ("part_count", c_size_t), ("allocator", c_void_p), *_MATERIALS,
                ("cache", c_void_p)]


class still_mesh_desc(Structure):
    _fields_ = [("vertices", c_void_p), ("vertex_count", c_size_t), ("indices", c_void_p),
                ("triangle_count", c_size_t), *_MATERIALS,
                *_named(c_void_p, "executor allocator cache")]


class still_heightfield_desc(Structure):
    _fields_ = [("heights", c_void_p), *_named(c_uint32, "count_x count_z"),
                *_named(c_float, "spacing_x spacing_z"), ("holes", c_void_p), *_MATERIALS,
                *_named(c_void_p, "allocator cache")]


class still_world_desc(Structure):
    _fields_ = [("gravity", still_vec3), ("allow_sleep", c_bool), ("substep_count", c_uint32),
                *_named(c_void_p, "allocator executor")]


class still_body_desc(Structure):
    _fields_ = [("shape", still_shape), ("pose", still_pose), ("motion", c_int),
                ("material", still_material), ("layers", c_uint32), ("user", c_uint64),
                *_named(c_bool, "enabled sensor"), ("mass", c_float),
                *_named(still_vec3, "linear_velocity angular_velocity"),
                *_named(c_float, "linear_damping angular_damping gravity_factor"),
                *_named(c_uint32, "locks ignore_layers group"), ("bullet", c_bool)]


class still_python_edit(Structure):
    _fields_ = [("kind", c_int), ("body", still_body), ("shape", still_shape),
                ("material", still_material), ("layers", c_uint32), ("enabled", c_bool),
                ("motion", c_int), *_named(still_vec3, "linear angular impulse")]


class still_body_info(Structure):
    _fields_ = [("owner", still_owner), ("user", c_uint64), ("pose", still_pose),
                ("shape", still_shape), ("bounds", still_bounds), ("material", still_material),
                ("layers", c_uint32), *_named(c_bool, "enabled sensor")]


class still_change(Structure):
    _fields_ = [*_named(still_owner, "before after"), ("user", c_uint64), ("what", c_uint32)]


class still_candidate(Structure):
    _fields_ = [("owner", still_owner), ("user", c_uint64),
                *_named(c_uint32, "layers part triangle material_id"), ("query_index", c_size_t)]


Accept = CFUNCTYPE(c_bool, c_void_p, POINTER(still_candidate))


class still_filter(Structure):
    _fields_ = [*_named(c_uint32, "layers exclude_layers flags"), ("ignore", c_void_p),
                ("ignore_count", c_size_t), ("accept", Accept),
                *_named(c_void_p, "context stats executor")]


class still_hit(Structure):
    _fields_ = [*_named(c_bool, "found started_inside back_face"), ("distance", c_float),
                *_named(still_vec3, "point normal"), ("owner", still_owner), ("user", c_uint64),
                ("material", still_material), *_named(c_uint32, "part triangle"),
                *_named(c_float, "u v")]


class still_match(Structure):
    _fields_ = [("owner", still_owner), ("user", c_uint64)]


class still_python_pair(Structure):
    _fields_ = [("owner", still_owner), ("user", c_uint64), ("query", ctypes.c_ssize_t)]


class still_ray(Structure):
    _fields_ = [*_named(still_vec3, "origin direction"), *_named(c_float, "min_distance reach"),
                ("ignore", still_body)]


class still_line(Structure):
    _fields_ = _named(still_vec3, "from to") + _named(still_body, "viewer target")


class still_volume(Structure):
    _fields_ = [("shape", still_shape), ("pose", still_pose), ("ignore", still_body)]


class still_sweep(Structure):
    _fields_ = [("shape", still_shape), ("pose", still_pose), ("direction", still_vec3),
                ("reach", c_float), ("ignore", still_body)]


class still_vicinity(Structure):
    _fields_ = [("point", still_vec3), ("reach", c_float), ("ignore", still_body)]


class still_camera(Structure):
    _fields_ = [*_named(c_int, "projection depth_range"), *_named(c_uint32, "width height"),
                *_named(still_vec3, "position forward right up"),
                *_named(c_float, "near_depth far_depth")]


class still_camera_desc(Structure):
    _fields_ = [*_named(still_vec3, "position target up"), ("left_handed", c_bool),
                ("projection", c_int),
                *_named(c_float, "field_of_view view_height near_depth far_depth"),
                ("depth_range", c_int), *_named(c_uint32, "width height")]


class still_camera_matrices(Structure):
    _fields_ = [*_named(c_void_p, "view projection"), ("depth_range", c_int), ("y_down", c_bool),
                *_named(c_uint32, "width height")]


class still_projected(Structure):
    _fields_ = [("in_view", c_bool), *_named(c_float, "x y depth buffer_depth")]


class still_selection(Structure):
    _fields_ = [*_named(c_float, "from_x from_y to_x to_y"), ("flags", c_uint32)]


class still_images(Structure):
    _fields_ = _named(c_void_p, "depth buffer_depth normals slots users hits")


class still_eye(Structure):
    _fields_ = [*_named(still_vec3, "position direction"), *_named(c_float, "field_of_view range"),
                ("body", still_body)]


class still_target(Structure):
    _fields_ = [("point", still_vec3), ("body", still_body)]


class still_recorder_desc(Structure):
    _fields_ = [("overwrite", c_bool), ("allocator", c_void_p)]


class still_recording_desc(Structure):
    _fields_ = [("allocator", c_void_p), ("salvage", c_bool)]


class still_recording_info(Structure):
    _fields_ = [("version", c_uint32), ("torn", c_bool), *_named(c_uint64, "bytes ignored_bytes"),
                *_named(c_size_t, "frame_count whole_frame_count geometry_count name_count")]


@functools.cache
def dtype_of(kind: Any) -> "np.dtype[Any]":
    """The NumPy type with the same layout. Vectors and quaternions become a last axis."""
    if kind in (still_vec3, still_quat):
        return np.dtype((np.float32, len(kind._fields_)))
    if not issubclass(kind, Structure):
        return np.dtype(kind)
    names = [field[0] for field in kind._fields_]
    return np.dtype({
        "names": names,
        "formats": [dtype_of(field[1]) for field in kind._fields_],
        "offsets": [getattr(kind, name).offset for name in names],
        "itemsize": ctypes.sizeof(kind),
    })


BODY = dtype_of(still_body)
"""A body's handle: ``slot`` and ``generation``. All zero is no body."""

MATERIAL = dtype_of(still_material)
"""``friction``, ``restitution``, ``density`` in kg/m^3, and the caller's own ``id``."""

NO_INDEX = 0xFFFFFFFF
"""The part or triangle of a shape that has none."""

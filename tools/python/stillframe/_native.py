"""Loads the C library and declares its functions. Every call releases the GIL."""

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_float, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, Callable, NoReturn

from . import _types as c
from ._errors import check

lib = ctypes.CDLL(os.path.join(os.path.dirname(os.path.abspath(__file__)),
                               "_library.dll" if sys.platform == "win32" else "_library.so"))

_STATUS = c_int
_AT = c_void_p  # any pointer that Python does not look through
_ERROR = POINTER(c.still_error)
_SIZE_OUT = POINTER(c_size_t)
_BATCH = (_STATUS, _AT, _AT, c_size_t, _AT, _AT)  # snapshot, elements, count, filter, results
_LIST = (_AT, _AT, c_size_t, _SIZE_OUT)  # filter, results, capacity, written
_CREATE = (_AT, _AT, _ERROR)
_EXPLAIN = (_STATUS, _AT, _AT, _ERROR)
_EACH = (_STATUS, _AT, _AT, _AT, c_size_t, _SIZE_OUT)  # world, two arrays, count, failed

# The result, then the arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "still_isa": (c_char_p,),

    "still_hull_create": _CREATE,
    "still_mesh_create": _CREATE,
    "still_heightfield_create": _CREATE,
    "still_compound_create": _CREATE,
    "still_geometry_release": (None, _AT),

    "still_world_desc_default": (c.still_world_desc,),
    "still_body_desc_default": (c.still_body_desc,),
    "still_world_create": _CREATE,
    "still_world_from_snapshot": (_AT, _AT, _AT, _ERROR),
    "still_world_destroy": (None, _AT),
    "still_world_error": (c_char_p, _AT),
    "still_world_set_poses": _EACH,
    "still_world_set_stamp": (None, _AT, c.still_stamp),
    "still_world_step": (_STATUS, _AT, c_float),
    "still_python_add_bodies": _EACH,
    "still_python_edit_bodies": (_STATUS, _AT, _AT, c_size_t, _SIZE_OUT),
    "still_python_get_bodies": _EACH,

    "still_capture": (_AT, _AT),
    "still_snapshot_release": (None, _AT),
    "still_snapshot_stamp": (c.still_stamp, _AT),
    "still_snapshot_body_count": (c_size_t, _AT),
    "still_snapshot_hash": (c_uint64, _AT),
    "still_snapshot_bounds": (c.still_bounds, _AT),
    "still_snapshot_bodies": (_STATUS, _AT, _AT, c_size_t, _SIZE_OUT),
    "still_snapshot_diff": (_STATUS, _AT, _AT, _AT, c_size_t, _SIZE_OUT, _SIZE_OUT),
    "still_snapshot_interpolate": (_AT, _AT, _AT, c_float, _ERROR),
    "still_python_read_bodies": (None, _AT, _AT, c_size_t, _AT),

    "still_python_spread": (None, _AT, ctypes.c_bool, c_size_t, c_size_t, _AT, c_size_t),
    "still_raycast_batch": _BATCH,
    "still_sight_batch": _BATCH,
    "still_shapecast_batch": _BATCH,
    "still_nearest_batch": _BATCH,
    "still_overlap_any_batch": _BATCH,
    "still_python_signed_distances": _BATCH,
    "still_overlap_batch": (*_BATCH, c_size_t, _AT),
    "still_python_pair_up": (None, _AT, c_size_t, _AT, c_size_t, c_size_t, _AT),
    "still_raycast_all": (_STATUS, _AT, _AT, *_LIST),
    "still_shapecast_all": (_STATUS, _AT, _AT, *_LIST),
    "still_nearest_k": (_STATUS, _AT, c.still_vec3, c_float, *_LIST),
    "still_penetration": (_STATUS, _AT, c.still_shape, c.still_pose, *_LIST),
    "still_contains": (_STATUS, _AT, c.still_vec3, *_LIST),
    "still_overlap_bounds": (_STATUS, _AT, c.still_bounds, *_LIST),
    "still_ray_explain": _EXPLAIN,
    "still_line_explain": _EXPLAIN,
    "still_sweep_explain": _EXPLAIN,
    "still_overlap_explain": (_STATUS, c.still_shape, c.still_pose, _AT, _ERROR),
    "still_bounds_explain": (_STATUS, c.still_bounds, _AT, _ERROR),
    "still_point_explain": (_STATUS, c.still_vec3, c_float, _AT, _ERROR),

    "still_camera_desc_default": (c.still_camera_desc,),
    "still_camera_look_at": (_STATUS, _AT, _AT, _ERROR),
    "still_camera_from_matrices": (_STATUS, _AT, _AT, _ERROR),
    "still_camera_project": (_STATUS, _AT, c.still_vec3, _AT),
    "still_pick": (_STATUS, _AT, _AT, c_float, c_float, c_float, _AT, _AT),
    "still_select": (_STATUS, _AT, _AT, _AT, *_LIST),
    "still_render": (_STATUS, _AT, _AT, _AT, _AT),
    "still_visible_bodies": (_STATUS, _AT, _AT, c_uint32, _AT, *_LIST),
    "still_exposure": (_STATUS, _AT, _AT, c.still_body, c_uint32, _AT, _AT),
    "still_sight_matrix": (_STATUS, _AT, _AT, c_size_t, _AT, c_size_t, _AT, _AT),
    "still_camera_explain": _EXPLAIN,
    "still_pick_explain": (_STATUS, _AT, c_float, c_float, c_float, _AT, _ERROR),
    "still_select_explain": (_STATUS, _AT, _AT, _AT, _ERROR),
    "still_eye_explain": (_STATUS, _AT, c_uint32, _AT, _ERROR),
    "still_sight_matrix_explain": (_STATUS, _AT, c_size_t, _AT, c_size_t, _AT, _ERROR),

    "still_recorder_create": (_AT, c_char_p, _AT, _ERROR),
    "still_recorder_append": (_STATUS, _AT, _AT, _ERROR),
    "still_recorder_set_name": (_STATUS, _AT, c_uint64, c_char_p, _ERROR),
    "still_recorder_close": (_STATUS, _AT, _ERROR),
    "still_recording_open": (_AT, c_char_p, _AT, _ERROR),
    "still_recording_close": (None, _AT),
    "still_recording_get_info": (c.still_recording_info, _AT),
    "still_recording_frame": (_AT, _AT, c_size_t, _ERROR),
    "still_python_stamps": (None, _AT, c_size_t, _AT),
    "still_recording_fingerprint": (c_uint64, _AT, c_size_t),
    "still_recording_find_tick": (_STATUS, _AT, c_uint64, _SIZE_OUT, _ERROR),
    "still_recording_name_at": (c_char_p, _AT, c_size_t, _AT),
    "still_recording_verify": (_STATUS, _AT, _AT, _AT, _ERROR),
}

for _name, (_result, *_arguments) in SIGNATURES.items():
    _function = getattr(lib, _name)
    _function.restype = _result
    _function.argtypes = _arguments


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function whose last parameter is a ``still_error``, and raises what that says."""
    error = c.still_error()
    result = function(*arguments, error)
    check(error)
    return result


class Owned:
    """A C object that goes with its last Python reference. ctypes takes it as a pointer."""

    __slots__ = ("_as_parameter_", "_release")

    def __init__(self, address: int, release: Callable[[int], object]) -> None:
        self._as_parameter_: int | None = address
        self._release = release

    def take(self) -> int | None:
        """Gives up the object, and returns its address the first time."""
        address, self._as_parameter_ = self._as_parameter_, None
        return address

    def __bool__(self) -> bool:
        return self._as_parameter_ is not None

    def __del__(self) -> None:
        address = self.take()
        if address is not None:
            self._release(address)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a world, its snapshots and its geometry live in one process and cannot be "
                        "pickled; record them, and send the recording or its frames")


def isa() -> str:
    """The kernels in use, such as ``"avx2"``. Answers are the same bits with all of them."""
    return str(lib.still_isa().decode())

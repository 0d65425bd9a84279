"""Cameras."""

import ctypes
import math
from ctypes import byref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _types as c
from ._columns import one, packed
from ._enums import Depth, Projection, Status
from ._errors import failure
from ._native import call, lib


def _matrix(values: ArrayLike, name: str) -> NDArray[np.float32]:
    matrix = packed(values, ctypes.c_float, name)
    if matrix.shape not in ((4, 4), (16,)):
        raise failure(Status.INVALID_ARGUMENT, f"{name} must be 4 by 4, not {matrix.shape}")
    return np.ascontiguousarray(matrix.T)


def _pixels(width: int, height: int) -> tuple[Any, Any]:
    return one(width, ctypes.c_uint32, "width"), one(height, ctypes.c_uint32, "height")


class Camera:
    """Made by look_at() or from_matrices(). Pixel coordinates run right and down from the top left
    corner, so the middle of the first pixel is (0.5, 0.5)."""

    def __init__(self, native: c.still_camera) -> None:
        self._native = native

    @staticmethod
    def look_at(position: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0), *,
                width: int = 640, height: int = 480, field_of_view: float = math.pi / 3,
                view_height: float | None = None, near: float = 0.01, far: float = math.inf,
                left_handed: bool = False) -> "Camera":
        """``field_of_view`` is from top to bottom. Give ``view_height``, in metres, for an
        orthographic camera instead."""
        desc, camera = lib.still_camera_desc_default(), c.still_camera()
        desc.position, desc.target, desc.up = (
            one(position, c.still_vec3, "position"), one(target, c.still_vec3, "target"),
            one(up, c.still_vec3, "up"))
        desc.width, desc.height = _pixels(width, height)
        desc.field_of_view, desc.near_depth, desc.far_depth = field_of_view, near, far
        desc.left_handed = left_handed
        if view_height is not None:
            desc.projection, desc.view_height = Projection.ORTHOGRAPHIC, view_height
        call(lib.still_camera_look_at, byref(desc), byref(camera))
        return Camera(camera)

    @staticmethod
    def from_matrices(view: ArrayLike, projection: ArrayLike, width: int, height: int, *,
                      depth: Depth = Depth.OPENGL, y_down: bool = False) -> "Camera":
        """A renderer's camera. Each matrix is 4 by 4 with the translation in its last column, or
        16 numbers as a renderer holds them, with the translation in elements 12 to 14."""
        matrices = _matrix(view, "view"), _matrix(projection, "projection")
        desc = c.still_camera_matrices(*(matrix.ctypes.data for matrix in matrices), depth, y_down,
                                       *_pixels(width, height))
        camera = c.still_camera()
        call(lib.still_camera_from_matrices, byref(desc), byref(camera))
        return Camera(camera)

    @property
    def width(self) -> int:
        return int(self._native.width)

    @property
    def height(self) -> int:
        return int(self._native.height)

    def project(self, point: ArrayLike) -> tuple[float, float] | None:
        """The pixel coordinates of a point, or None if it is out of view."""
        where, shown = one(point, c.still_vec3, "point"), c.still_projected()
        call(lib.still_point_explain, where, 0, None)
        lib.still_camera_project(byref(self._native), where, byref(shown))
        return (shown.x, shown.y) if shown.in_view else None


def native_camera(camera: Camera) -> Any:
    if not isinstance(camera, Camera):
        raise TypeError(f"expected a stillframe.Camera, not {type(camera).__name__}")
    return byref(camera._native)

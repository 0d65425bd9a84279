"""Picking, images, and what eyes see."""

import ctypes
import math
from ctypes import byref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _types as c
from ._camera import Camera, native_camera
from ._columns import Columns, one, optional
from ._enums import Select, Status
from ._errors import failure
from ._filter import Filter, NativeFilter
from ._native import call, lib
from ._queries import Queries, gather
from ._results import Hits, Matches


class Images(NamedTuple):
    """Each has the shape (height, width), with rows from the top."""

    depth: NDArray[np.float32]
    """Metres along the camera's axis; infinity where nothing is hit."""
    normal: NDArray[np.float32]
    """In world space, on a last axis; zero where nothing is hit."""
    slot: NDArray[np.uint32]
    """NO_INDEX where nothing is hit."""
    user: NDArray[np.uint64]
    """Zero where nothing is hit."""


def _eyes(positions: ArrayLike, directions: ArrayLike | None, field_of_view: ArrayLike,
          reach: ArrayLike, viewer: ArrayLike | None) -> Columns:
    return Columns(c.still_eye(), positions=("position", positions),
                   directions=optional("direction", directions),
                   field_of_view=("field_of_view", field_of_view), reach=("range", reach),
                   viewer=optional("body", viewer))


def _finish(status: int, native: NativeFilter, explain: Any, *arguments: Any) -> None:
    """Raises if a query failed. ``arguments`` are those of ``explain`` before the filter."""
    native.reraise()
    if status != Status.OK:
        call(explain, *arguments, native)
        raise failure(status, "the snapshot does not hold that body")


class Vision(Queries):
    """An eye's ``field_of_view`` is in radians from side to side. By default it sees all round, and
    needs no direction. Its ``viewer`` is a body that never blocks it."""

    def pick(self, camera: Camera, x: float, y: float, tolerance: float = 0, *,
             filter: Filter | None = None) -> Hits:
        """The one hit that a click means. Within ``tolerance`` pixels, thin things win."""
        click, native = (native_camera(camera), x, y, tolerance), NativeFilter(filter)
        hit = np.empty(1, c.dtype_of(c.still_hit))
        status = lib.still_pick(self._handle, *click, native, hit.ctypes.data)
        _finish(status, native, lib.still_pick_explain, *click)
        return Hits(hit)

    def select(self, camera: Camera, corner: tuple[float, float], opposite: tuple[float, float], *,
               inside: bool = False, visible: bool = False,
               filter: Filter | None = None) -> Matches:
        """The bodies that touch a rectangle of pixels; or only those wholly ``inside`` it, or only
        those that are ``visible`` in it."""
        (from_x, from_y), (to_x, to_y) = corner, opposite
        flags = (Select.INSIDE if inside else 0) | (Select.VISIBLE if visible else 0)
        view = native_camera(camera), byref(c.still_selection(from_x, from_y, to_x, to_y, flags))
        native = NativeFilter(filter)
        status, matches = gather(
            c.still_match, lambda *room: int(lib.still_select(self._handle, *view, native, *room)),
            self.body_count)
        _finish(status, native, lib.still_select_explain, *view)
        return Matches(matches)

    def render(self, camera: Camera, *, filter: Filter | None = None) -> Images:
        """The first hit through the middle of each pixel."""
        view, native = native_camera(camera), NativeFilter(filter)
        shape = camera.height, camera.width
        images = Images(np.empty(shape, np.float32), np.empty((*shape, 3), np.float32),
                        np.empty(shape, np.uint32), np.empty(shape, np.uint64))
        wanted = c.still_images(depth=images.depth.ctypes.data, normals=images.normal.ctypes.data,
                                slots=images.slot.ctypes.data, users=images.user.ctypes.data)
        status = lib.still_render(self._handle, view, native, byref(wanted))
        _finish(status, native, lib.still_camera_explain, view)
        return images

    def visible_bodies(self, position: ArrayLike, direction: ArrayLike | None = None,
                       field_of_view: float = math.tau, reach: float = math.inf, *,
                       viewer: ArrayLike | None = None, samples: int = 64,
                       wanted: Filter | None = None, filter: Filter | None = None) -> Matches:
        """The ``wanted`` bodies that one eye sees, past those that ``filter`` lets block it. A body
        that shows much less than one part in ``samples`` may be missed."""
        eye = byref(_eyes(position, direction, field_of_view, reach, viewer).single())
        look = eye, one(samples, ctypes.c_uint32, "samples")
        sought, native = NativeFilter(wanted), NativeFilter(filter)
        status, matches = gather(
            c.still_match,
            lambda *room: int(lib.still_visible_bodies(self._handle, *look, sought, native, *room)),
            self.body_count)
        sought.reraise()
        _finish(status, native, lib.still_eye_explain, *look)
        return Matches(matches)

    def exposure(self, body: ArrayLike, position: ArrayLike, direction: ArrayLike | None = None,
                 field_of_view: float = math.tau, reach: float = math.inf, *,
                 viewer: ArrayLike | None = None, samples: int = 256,
                 filter: Filter | None = None) -> float:
        """The share of a body, from 0 to 1, that one eye sees."""
        eye = byref(_eyes(position, direction, field_of_view, reach, viewer).single())
        count, native = one(samples, ctypes.c_uint32, "samples"), NativeFilter(filter)
        share = ctypes.c_float()
        status = lib.still_exposure(self._handle, eye, one(body, c.still_body, "body"), count,
                                    native, byref(share))
        _finish(status, native, lib.still_eye_explain, eye, count)
        return share.value

    def sight_matrix(self, positions: ArrayLike, points: ArrayLike,
                     directions: ArrayLike | None = None, field_of_view: ArrayLike = math.tau,
                     reach: ArrayLike = math.inf, *, viewer: ArrayLike | None = None,
                     target: ArrayLike | None = None,
                     filter: Filter | None = None) -> NDArray[np.bool_]:
        """Who sees whom: element [i, j] says whether the eye at ``positions[i]`` sees
        ``points[j]``, which its body ``target[j]`` never hides."""
        eyes = _eyes(positions, directions, field_of_view, reach, viewer)
        targets = Columns(c.still_target(), points=("point", points),
                          target=optional("body", target))
        rows, columns, native = eyes.all(), targets.all(), NativeFilter(filter)
        both = rows.ctypes.data, len(rows), columns.ctypes.data, len(columns)
        words = np.empty((len(rows), (len(columns) + 63) // 64), np.uint64)
        status = lib.still_sight_matrix(self._handle, *both, native, words.ctypes.data)
        _finish(status, native, lib.still_sight_matrix_explain, *both)
        seen = np.unpackbits(words.astype("<u8", copy=False).view(np.uint8), axis=1,
                             count=len(columns), bitorder="little")
        return seen.view(np.bool_).reshape(eyes.shape + targets.shape)

"""Rays, sight lines, overlaps, sweeps and nearest points."""

import ctypes
import math
from ctypes import byref
from typing import Any, Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _types as c
from ._columns import BLOCK, Column, Columns, one, optional, structures
from ._enums import Status
from ._errors import check, failure
from ._filter import Filter, NativeFilter
from ._native import Owned, lib
from ._results import Hits, Matches, Overlaps
from ._shapes import UNTURNED, Shape, native_shape
from ._types import Array, dtype_of

# For each kind of element, its name and how to learn why it was refused.
_EXPLAINERS: dict[type, tuple[str, Callable[..., int]]] = {
    c.still_ray: ("ray", lambda ray, *rest: lib.still_ray_explain(byref(ray), *rest)),
    c.still_line: ("line", lambda line, *rest: lib.still_line_explain(byref(line), *rest)),
    c.still_sweep: ("sweep", lambda sweep, *rest: lib.still_sweep_explain(byref(sweep), *rest)),
    c.still_volume: ("volume", lambda v, *rest: lib.still_overlap_explain(v.shape, v.pose, *rest)),
    c.still_vicinity: ("point", lambda v, *rest: lib.still_point_explain(v.point, v.reach, *rest)),
    c.still_bounds: ("box", lib.still_bounds_explain),
}

_MATCH = dtype_of(c.still_match)
_PAIR = dtype_of(c.still_python_pair)
_FIRST_CAPACITY = 16


def _check_block(status: int, queries: Columns, first: int, block: Array,
                 native: NativeFilter) -> None:
    """Raises for the first bad element of a block that starts at ``first``."""
    native.reraise()
    if status in (Status.OK, Status.TRUNCATED):
        return
    name, explain = _EXPLAINERS[queries.kind]
    error = c.still_error()
    for index, element in enumerate(structures(block, queries.kind), first):
        explain(element, native, error)
        check(error, f"{name} {queries.place(index)}")
    raise failure(status, "the query was refused")


def gather(kind: Any, query: Callable[..., int], capacity: int) -> tuple[int, Array]:
    """Calls ``query(results, capacity, written)`` with more room until all of its results fit."""
    written = ctypes.c_size_t()
    while True:
        results = np.empty(capacity, dtype_of(kind))
        status = query(results.ctypes.data, capacity, written)
        if status != Status.TRUNCATED:
            return status, results[:written.value].copy()
        capacity *= 8


def _rays(origins: ArrayLike, directions: ArrayLike, reach: ArrayLike,
          min_distance: ArrayLike | None, ignore: ArrayLike | None) -> Columns:
    return Columns(c.still_ray(), origins=("origin", origins), directions=("direction", directions),
                   reach=("reach", reach), min_distance=optional("min_distance", min_distance),
                   ignore=optional("ignore", ignore))


def _placed(kind: Any, shape: Shape, positions: ArrayLike, rotations: ArrayLike | None,
            sizes: ArrayLike | None, ignore: ArrayLike | None,
            **more: Column) -> Columns:
    return Columns(kind(shape=native_shape(shape), pose=UNTURNED),
                   positions=("pose.position", positions),
                   rotations=optional("pose.rotation", rotations),
                   sizes=optional("shape.size", sizes), ignore=optional("ignore", ignore), **more)


def _points(points: ArrayLike, reach: ArrayLike, ignore: ArrayLike | None = None) -> Columns:
    return Columns(c.still_vicinity(), points=("point", points), reach=("reach", reach),
                   ignore=optional("ignore", ignore))


class Queries:
    """The queries of a snapshot. Any number of threads may make them at once.

    In a batch every array argument gives one value for all queries, or one for each: they broadcast
    as in NumPy, and the result has their common shape. Vectors and rotations (x, y, z, w) lie on
    the last axis. ``ignore`` is a body for each query; ``sizes`` replace the shape's own.
    """

    @property
    def _handle(self) -> Owned:
        raise NotImplementedError

    @property
    def body_count(self) -> int:
        """Disabled bodies count too."""
        return int(lib.still_snapshot_body_count(self._handle))

    def _batch(self, function: Callable[..., int], queries: Columns, result: Any,
               filter: Filter | None) -> Array:
        snapshot, native = self._handle, NativeFilter(filter)
        results = np.empty(queries.shape, dtype_of(result))
        address = results.ctypes.data
        for first, block in queries.blocks():
            native.first_query = first
            status = function(snapshot, block.ctypes.data, len(block), native,
                              address + first * results.itemsize)
            _check_block(status, queries, first, block, native)
        return results

    def _list(self, function: Callable[..., int], query: Columns, arguments: Callable[[Any], Any],
              result: Any, filter: Filter | None, capacity: int = _FIRST_CAPACITY) -> Array:
        """One query with many results. ``arguments`` spreads its element over the parameters."""
        snapshot, native, spread = self._handle, NativeFilter(filter), arguments(query.single())

        def attempt(*room: Any) -> int:
            status = function(snapshot, *spread, native, *room)
            _check_block(status, query, 0, query.all(), native)
            return status

        return gather(result, attempt, capacity)[1]

    def raycast(self, origins: ArrayLike, directions: ArrayLike, reach: ArrayLike = math.inf, *,
                min_distance: ArrayLike | None = None, ignore: ArrayLike | None = None,
                filter: Filter | None = None) -> Hits:
        """The nearest surface along each ray. Directions may have any length but zero."""
        rays = _rays(origins, directions, reach, min_distance, ignore)
        return Hits(self._batch(lib.still_raycast_batch, rays, c.still_hit, filter))

    def sight(self, origins: ArrayLike, points: ArrayLike, *, viewer: ArrayLike | None = None,
              target: ArrayLike | None = None, filter: Filter | None = None) -> NDArray[np.bool_]:
        """Whether nothing lies between each origin and its point. The bodies ``viewer`` and
        ``target`` never block, and a point on a surface can be seen."""
        lines = Columns(c.still_line(), origins=("from", origins), points=("to", points),
                        viewer=optional("viewer", viewer), target=optional("target", target))
        return self._batch(lib.still_sight_batch, lines, ctypes.c_bool, filter)

    def shapecast(self, shape: Shape, positions: ArrayLike, directions: ArrayLike,
                  reach: ArrayLike = math.inf, *, rotations: ArrayLike | None = None,
                  sizes: ArrayLike | None = None, ignore: ArrayLike | None = None,
                  filter: Filter | None = None) -> Hits:
        """The first thing that a convex shape touches along each sweep."""
        sweeps = _placed(c.still_sweep, shape, positions, rotations, sizes, ignore,
                         directions=("direction", directions), reach=("reach", reach))
        return Hits(self._batch(lib.still_shapecast_batch, sweeps, c.still_hit, filter))

    def nearest(self, points: ArrayLike, reach: ArrayLike = math.inf, *,
                ignore: ArrayLike | None = None, filter: Filter | None = None) -> Hits:
        """The nearest point of any body to each point. One in a solid is at distance 0."""
        vicinities = _points(points, reach, ignore)
        return Hits(self._batch(lib.still_nearest_batch, vicinities, c.still_hit, filter))

    def signed_distance(self, points: ArrayLike, reach: ArrayLike = math.inf, *,
                        filter: Filter | None = None) -> Hits:
        """As nearest(), but minus the depth inside a solid or a closed mesh."""
        vicinities = _points(points, reach)
        return Hits(self._batch(lib.still_python_signed_distances, vicinities, c.still_hit, filter))

    def overlap_any(self, shape: Shape, positions: ArrayLike, *, rotations: ArrayLike | None = None,
                    sizes: ArrayLike | None = None, ignore: ArrayLike | None = None,
                    filter: Filter | None = None) -> NDArray[np.bool_]:
        """Whether a convex shape, or a compound of them, touches anything at each pose."""
        volumes = _placed(c.still_volume, shape, positions, rotations, sizes, ignore)
        return self._batch(lib.still_overlap_any_batch, volumes, ctypes.c_bool, filter)

    def overlap(self, shape: Shape, positions: ArrayLike, *, rotations: ArrayLike | None = None,
                sizes: ArrayLike | None = None, ignore: ArrayLike | None = None,
                filter: Filter | None = None) -> Overlaps:
        """Every pair of a pose and a body that the shape touches there."""
        volumes = _placed(c.still_volume, shape, positions, rotations, sizes, ignore)
        native = NativeFilter(filter)
        pairs = [np.empty(0, _PAIR)]
        for first, block in volumes.blocks():
            pairs += self._overlap_block(volumes, first, block, native)
        return Overlaps(np.concatenate([part.view(np.uint8) for part in pairs]).view(_PAIR))

    def _overlap_block(self, volumes: Columns, first: int, block: Array,
                       native: NativeFilter) -> list[Array]:
        """Takes fewer volumes at a time when each needs more room, so that memory stays flat."""
        pairs, capacity = [], _FIRST_CAPACITY
        while len(block):
            run = block[:max(1, BLOCK * _FIRST_CAPACITY // capacity)]
            matches, counts = np.empty(len(run) * capacity, _MATCH), np.empty(len(run), np.intp)
            native.first_query = first
            status = lib.still_overlap_batch(self._handle, run.ctypes.data, len(run), native,
                                             matches.ctypes.data, capacity, counts.ctypes.data)
            _check_block(status, volumes, first, run, native)
            if status == Status.TRUNCATED:
                capacity *= 8
                continue
            found = np.empty(counts.sum(), _PAIR)
            lib.still_python_pair_up(matches.ctypes.data, capacity, counts.ctypes.data, len(run),
                                     first, found.ctypes.data)
            pairs.append(found)
            first, block = first + len(run), block[len(run):]
            capacity = max(_FIRST_CAPACITY, 2 * int(counts.max()))
        return pairs

    def raycast_all(self, origin: ArrayLike, direction: ArrayLike, reach: float = math.inf, *,
                    min_distance: float = 0, filter: Filter | None = None) -> Hits:
        """Everything along one ray, nearest first."""
        ray = _rays(origin, direction, reach, min_distance, None)
        return Hits(self._list(lib.still_raycast_all, ray, lambda r: [byref(r)], c.still_hit,
                               filter))

    def shapecast_all(self, shape: Shape, position: ArrayLike, direction: ArrayLike,
                      reach: float = math.inf, *, rotation: ArrayLike | None = None,
                      filter: Filter | None = None) -> Hits:
        """The first touch of each body along one sweep, nearest first."""
        sweep = _placed(c.still_sweep, shape, position, rotation, None, None,
                        direction=("direction", direction), reach=("reach", reach))
        return Hits(self._list(lib.still_shapecast_all, sweep, lambda s: [byref(s)], c.still_hit,
                               filter))

    def nearest_k(self, point: ArrayLike, k: int, reach: float = math.inf, *,
                  filter: Filter | None = None) -> Hits:
        """The nearest point of each of the ``k`` nearest bodies, nearest first."""
        room = min(one(k, ctypes.c_size_t, "k").value, self.body_count)
        return Hits(self._list(lib.still_nearest_k, _points(point, reach),
                               lambda v: [v.point, v.reach], c.still_hit, filter, room))

    def penetration(self, shape: Shape, position: ArrayLike, *, rotation: ArrayLike | None = None,
                    filter: Filter | None = None) -> Hits:
        """How deep one shape lies in each body, deepest first: ``distance`` is minus the depth,
        and ``normal`` leads out."""
        volume = _placed(c.still_volume, shape, position, rotation, None, None)
        return Hits(self._list(lib.still_penetration, volume, lambda v: [v.shape, v.pose],
                               c.still_hit, filter))

    def contains(self, point: ArrayLike, *, filter: Filter | None = None) -> Matches:
        """The solids and closed meshes that hold one point."""
        return Matches(self._list(lib.still_contains, _points(point, 0), lambda v: [v.point],
                                  c.still_match, filter))

    def overlap_bounds(self, low: ArrayLike, high: ArrayLike, *,
                       filter: Filter | None = None) -> Matches:
        """The bodies whose axis-aligned bounds touch one box."""
        box = Columns(c.still_bounds(), low=("min", low), high=("max", high))
        return Matches(self._list(lib.still_overlap_bounds, box, lambda b: [b], c.still_match,
                                  filter))

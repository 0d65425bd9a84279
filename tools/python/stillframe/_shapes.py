"""Shapes. They never change, and any number of bodies, worlds and threads may share one."""

import ctypes
from typing import Any, Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _types as c
from ._columns import Columns, one, optional, packed
from ._enums import ShapeKind, Status
from ._errors import failure
from ._native import Owned, call, lib
from ._types import Array

UNTURNED = c.still_pose(rotation=c.still_quat(w=1))


class Shape:
    """Made by the functions of this module. The call that takes a shape checks its size."""

    def __init__(self, native: c.still_shape, geometry: Owned | None = None) -> None:
        self._native = native
        self._geometry = geometry

    @property
    def kind(self) -> ShapeKind:
        return ShapeKind(self._native.kind)

    def scaled(self, scale: ArrayLike) -> "Shape":
        """A hull, mesh, heightfield or compound at this scale: one factor, or one for each of its
        own axes. A negative factor mirrors it."""
        if self._geometry is None:
            raise failure(Status.INVALID_ARGUMENT, f"a {self.kind.name.lower()} has a size, and "
                          "cannot be scaled")
        native = c.still_shape.from_buffer_copy(self._native)
        native.size = one(np.repeat(scale, 3) if np.ndim(scale) == 0 else scale, c.still_vec3,
                          "scale")
        return Shape(native, self._geometry)

    def offset(self, position: ArrayLike, rotation: ArrayLike = (0, 0, 0, 1)) -> "Shape":
        """The shape moved and turned within its body. This replaces any offset that it had."""
        native = c.still_shape.from_buffer_copy(self._native)
        native.offset = c.still_pose(one(position, c.still_vec3, "position"),
                                     one(rotation, c.still_quat, "rotation"))
        return Shape(native, self._geometry)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (bytes(self._native), self._geometry)  # geometry refuses

    def __repr__(self) -> str:
        size = self._native.size
        return f"<stillframe.Shape {self.kind.name.lower()} ({size.x:g}, {size.y:g}, {size.z:g})>"


def _restore(native: bytes, geometry: Owned | None) -> Shape:
    return Shape(c.still_shape.from_buffer_copy(native), geometry)


def native_shape(shape: Shape) -> c.still_shape:
    """It borrows the geometry, so keep ``shape`` while C has it."""
    if not isinstance(shape, Shape):
        raise TypeError(f"expected a stillframe.Shape, not {type(shape).__name__}")
    return shape._native


def native_shapes(shapes: Sequence[Shape]) -> Array:
    """native_shape() of each, in an array."""
    joined = b"".join([bytes(native_shape(shape)) for shape in shapes])
    return np.frombuffer(joined, c.dtype_of(c.still_shape))


def _round(kind: ShapeKind, radius: float, half_height: float) -> Shape:
    return Shape(c.still_shape(kind, c.still_vec3(radius, half_height, 0)))


def sphere(radius: float) -> Shape:
    """A ball about the local origin."""
    return _round(ShapeKind.SPHERE, radius, 0)


def box(half_extents: ArrayLike) -> Shape:
    """A box about the local origin."""
    return Shape(c.still_shape(ShapeKind.BOX, one(half_extents, c.still_vec3, "half_extents")))


def capsule(radius: float, half_height: float) -> Shape:
    """Along local y. ``half_height`` excludes the caps."""
    return _round(ShapeKind.CAPSULE, radius, half_height)


def cylinder(radius: float, half_height: float) -> Shape:
    """Along local y."""
    return _round(ShapeKind.CYLINDER, radius, half_height)


def cone(radius: float, half_height: float) -> Shape:
    """Along local y, with its apex at ``+half_height``."""
    return _round(ShapeKind.CONE, radius, half_height)


def _build(kind: ShapeKind, create: Callable[..., int], desc: ctypes.Structure) -> Shape:
    address = call(create, ctypes.byref(desc))
    return Shape(c.still_shape(kind, c.still_vec3(1, 1, 1), address),
                 Owned(address, lib.still_geometry_release))


def _sized(values: ArrayLike | None, kind: Any, name: str, count: int, each: str) -> Array:
    array = packed([] if values is None else values, kind, name)
    if array.size != count:
        raise failure(Status.INVALID_ARGUMENT,
                      f"{name} must have one entry for each {each} ({count}), not {array.size}")
    return array


def _set_materials(desc: Any, materials: ArrayLike | None, indices: ArrayLike | None, count: int,
                   each: str) -> None:
    if materials is None and indices is None:
        return
    if materials is None:
        raise failure(Status.INVALID_ARGUMENT, "material_indices need materials")
    table = packed(materials, c.still_material, "materials")
    places = _sized(indices, ctypes.c_uint16, "material_indices", count, each)
    desc.materials, desc.material_count = table.ctypes.data, table.size
    desc.material_indices = places.ctypes.data
    desc.kept_alive = table, places


def hull(points: ArrayLike) -> Shape:
    """The convex hull of any cloud of points, of shape (n, 3)."""
    cloud = packed(points, c.still_vec3, "points")
    return _build(ShapeKind.HULL, lib.still_hull_create,
                  c.still_hull_desc(points=cloud.ctypes.data, point_count=cloud.size // 3))


def mesh(vertices: ArrayLike, triangles: ArrayLike, *, materials: ArrayLike | None = None,
         material_indices: ArrayLike | None = None) -> Shape:
    """A two-sided surface. ``triangles`` has three indices into ``vertices`` in each row.

    ``materials`` is a table of MATERIAL, and ``material_indices`` has each triangle's place in it.
    """
    points = packed(vertices, c.still_vec3, "vertices")
    indices = packed(triangles, ctypes.c_uint32, "triangles")
    if indices.size % 3 or (indices.ndim > 1 and indices.shape[-1] != 3):
        raise failure(Status.INVALID_ARGUMENT,
                      f"triangles must have 3 indices each, but the shape is {indices.shape}")
    desc = c.still_mesh_desc(vertices=points.ctypes.data, vertex_count=points.size // 3,
                             indices=indices.ctypes.data, triangle_count=indices.size // 3)
    _set_materials(desc, materials, material_indices, desc.triangle_count, "triangle")
    return _build(ShapeKind.MESH, lib.still_mesh_create, desc)


def heightfield(heights: ArrayLike, spacing_x: float = 1, spacing_z: float = 1, *,
                holes: ArrayLike | None = None, materials: ArrayLike | None = None,
                material_indices: ArrayLike | None = None) -> Shape:
    """A terrain whose sample ``heights[z, x]`` lies at ``(x * spacing_x, h, z * spacing_z)``.

    ``holes`` and ``material_indices`` have an entry for each cell, in the same order.
    """
    samples = packed(heights, ctypes.c_float, "heights")
    if samples.ndim != 2 or min(samples.shape) < 2:
        raise failure(Status.INVALID_ARGUMENT,
                      f"heights must be a grid of at least 2 by 2, not {samples.shape}")
    count_z, count_x = samples.shape
    cells = (count_x - 1) * (count_z - 1)
    desc = c.still_heightfield_desc(heights=samples.ctypes.data, count_x=count_x, count_z=count_z,
                                    spacing_x=spacing_x, spacing_z=spacing_z)
    if holes is not None:
        missing = _sized(holes, ctypes.c_bool, "holes", cells, "cell")
        desc.holes = missing.ctypes.data
    _set_materials(desc, materials, material_indices, cells, "cell")
    return _build(ShapeKind.HEIGHTFIELD, lib.still_heightfield_create, desc)


def compound(shapes: Sequence[Shape], positions: ArrayLike | None = None,
             rotations: ArrayLike | None = None, *, materials: ArrayLike | None = None,
             material_indices: ArrayLike | None = None) -> Shape:
    """One rigid shape of several, each at its pose in the compound's frame."""
    kept = tuple(shapes)
    parts = Columns(c.still_part(pose=UNTURNED), shapes=("shape", native_shapes(kept)),
                    positions=optional("pose.position", positions),
                    rotations=optional("pose.rotation", rotations)).all()
    desc = c.still_compound_desc(parts=parts.ctypes.data, part_count=len(parts))
    _set_materials(desc, materials, material_indices, len(parts), "part")
    return _build(ShapeKind.COMPOUND, lib.still_compound_create, desc)

"""The live world."""

import ctypes
import threading
from typing import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _types as c
from ._columns import Columns, one, optional, packed
from ._enums import Edit, Motion, Status
from ._errors import Error, failure
from ._native import Owned, call, lib
from ._results import States
from ._shapes import Shape, native_shapes
from ._snapshot import Snapshot, native_snapshot, own_snapshot
from ._types import BODY, Array, dtype_of


def _expect_one_each(values: Columns, bodies: Array) -> None:
    if values.shape != np.atleast_1d(bodies).shape:
        raise failure(Status.INVALID_ARGUMENT,
                      f"the shapes do not match: bodies {bodies.shape}, values {values.shape}")


class World:
    """Bodies that can be added, edited, stepped and captured. Threads take turns with it.

    A method takes one body or an array of them, with one value for all or one for each.
    """

    def __init__(self, snapshot: Snapshot | None = None, *, gravity: ArrayLike | None = None,
                 allow_sleep: bool = True, substeps: int | None = None) -> None:
        """An empty world, or one with the bodies, handles and stamp of ``snapshot``, all static.
        The default gravity is (0, -9.81, 0)."""
        desc = lib.still_world_desc_default()
        desc.allow_sleep = allow_sleep
        if gravity is not None:
            desc.gravity = one(gravity, c.still_vec3, "gravity")
        if substeps is not None:
            desc.substep_count = one(substeps, ctypes.c_uint32, "substeps")
        if snapshot is None:
            address = call(lib.still_world_create, ctypes.byref(desc))
        else:
            address = call(lib.still_world_from_snapshot, native_snapshot(snapshot),
                           ctypes.byref(desc))
        self._handle = Owned(address, lib.still_world_destroy)
        self._lock = threading.RLock()

    def _failure(self, status: int, where: str = "") -> Error:
        return failure(status, lib.still_world_error(self._handle), where)

    def add(self, shape: Shape | Sequence[Shape], positions: ArrayLike | None = None,
            rotations: ArrayLike | None = None, *, sizes: ArrayLike | None = None,
            motion: ArrayLike = Motion.STATIC, user: ArrayLike | None = None,
            layers: ArrayLike | None = None, material: ArrayLike | None = None,
            enabled: ArrayLike | None = None, sensor: ArrayLike | None = None,
            mass: ArrayLike | None = None, linear_velocity: ArrayLike | None = None,
            angular_velocity: ArrayLike | None = None, linear_damping: ArrayLike | None = None,
            angular_damping: ArrayLike | None = None, gravity_factor: ArrayLike | None = None,
            locks: ArrayLike | None = None, ignore_layers: ArrayLike | None = None,
            group: ArrayLike | None = None, bullet: ArrayLike | None = None) -> NDArray[np.void]:
        """Adds a body for each element of the arrays, which broadcast, and returns their handles.

        ``sizes`` replace a primitive's size or a geometry's scale. The other keywords, and their
        defaults, are the fields of the C ``still_body_desc``. If a body is refused, those before it
        are removed again.
        """
        fields = dict(
            motion=motion, user=user, layers=layers, material=material, enabled=enabled,
            sensor=sensor, mass=mass, linear_velocity=linear_velocity,
            angular_velocity=angular_velocity, linear_damping=linear_damping,
            angular_damping=angular_damping, gravity_factor=gravity_factor, locks=locks,
            ignore_layers=ignore_layers, group=group, bullet=bullet)
        shapes = (shape,) if isinstance(shape, Shape) else tuple(shape)
        descs = Columns(lib.still_body_desc_default(), shape=("shape", native_shapes(shapes)),
                        positions=optional("pose.position", positions),
                        rotations=optional("pose.rotation", rotations),
                        sizes=optional("shape.size", sizes),
                        **{name: optional(name, values) for name, values in fields.items()})
        bodies, added = np.empty(descs.count, BODY), ctypes.c_size_t()
        with self._lock:
            for first, block in descs.blocks():
                status = lib.still_python_add_bodies(self._handle, block.ctypes.data,
                                                     bodies[first:].ctypes.data, len(block), added)
                if status != Status.OK:
                    refusal = self._failure(status, f"body {descs.place(first + added.value)}")
                    self.remove(bodies[:first + added.value][::-1])
                    raise refusal
        return bodies.reshape(descs.shape)

    def _call_for_all(self, function: Callable[..., int], bodies: Array, values: Array) -> None:
        failed = ctypes.c_size_t()
        status = function(self._handle, bodies.ctypes.data, values.ctypes.data, bodies.size, failed)
        if status != Status.OK:
            where = f"body {failed.value}" if failed.value < bodies.size else ""
            raise self._failure(status, where)

    def get(self, bodies: ArrayLike) -> States:
        """The poses and velocities of bodies, as they are now."""
        handles = np.atleast_1d(packed(bodies, c.still_body, "bodies"))
        descs = np.empty(handles.shape, dtype_of(c.still_body_desc))
        with self._lock:
            self._call_for_all(lib.still_python_get_bodies, handles, descs)
        return States(descs)

    def set_poses(self, bodies: ArrayLike, positions: ArrayLike | None = None,
                  rotations: ArrayLike | None = None) -> None:
        """Puts the bodies there, all or none. What is not given stays as it is."""
        handles = packed(bodies, c.still_body, "bodies")
        with self._lock:
            if positions is None or rotations is None:
                now = self.get(handles)
                positions = now.position if positions is None else positions
                rotations = now.rotation if rotations is None else rotations
            poses = Columns(c.still_pose(), handles.shape, positions=("position", positions),
                            rotations=("rotation", rotations))
            _expect_one_each(poses, handles)
            self._call_for_all(lib.still_world_set_poses, handles, poses.all())

    def _edit(self, kind: Edit, bodies: ArrayLike, **fields: ArrayLike) -> None:
        """It stops at the first failure."""
        edits = Columns(c.still_python_edit(kind), bodies=("body", bodies),
                        **{name: (name, values) for name, values in fields.items()})
        _expect_one_each(edits, packed(bodies, c.still_body, "bodies"))
        failed = ctypes.c_size_t()
        with self._lock:
            for first, block in edits.blocks():
                status = lib.still_python_edit_bodies(self._handle, block.ctypes.data, len(block),
                                                      failed)
                if status != Status.OK:
                    raise self._failure(status, f"body {edits.place(first + failed.value)}")

    def remove(self, bodies: ArrayLike) -> None:
        """Snapshots that hold them are not changed."""
        self._edit(Edit.REMOVE, bodies)

    def set_shape(self, bodies: ArrayLike, shape: Shape) -> None:
        self._edit(Edit.SHAPE, bodies, shape=native_shapes([shape]))

    def set_material(self, bodies: ArrayLike, material: ArrayLike) -> None:
        self._edit(Edit.MATERIAL, bodies, material=material)

    def set_layers(self, bodies: ArrayLike, layers: ArrayLike) -> None:
        self._edit(Edit.LAYERS, bodies, layers=layers)

    def set_enabled(self, bodies: ArrayLike, enabled: ArrayLike) -> None:
        """A disabled body keeps its handle, but no query or step sees it."""
        self._edit(Edit.ENABLED, bodies, enabled=enabled)

    def set_motion(self, bodies: ArrayLike, motion: ArrayLike) -> None:
        self._edit(Edit.MOTION, bodies, motion=motion)

    def set_velocity(self, bodies: ArrayLike, linear: ArrayLike,
                     angular: ArrayLike = (0, 0, 0)) -> None:
        """In m/s and rad/s, in world space."""
        self._edit(Edit.VELOCITY, bodies, linear=linear, angular=angular)

    def apply_impulse(self, bodies: ArrayLike, impulse: ArrayLike) -> None:
        """In N s, at the centre of mass of dynamic bodies."""
        self._edit(Edit.IMPULSE, bodies, impulse=impulse)

    def set_stamp(self, tick: int, time: float) -> None:
        """What the next capture is stamped with, for a world that mirrors another engine."""
        stamp = c.still_stamp(one(tick, ctypes.c_uint64, "tick"), time)
        with self._lock:
            lib.still_world_set_stamp(self._handle, stamp)

    def step(self, seconds: float = 1 / 60) -> None:
        """Moves the bodies on, and adds one tick and this time to the stamp."""
        with self._lock:
            status = lib.still_world_step(self._handle, seconds)
            if status != Status.OK:
                raise self._failure(status)

    def capture(self) -> Snapshot:
        """Freezes the world, at a cost that follows what changed since the last capture."""
        with self._lock:
            address = lib.still_capture(self._handle)
        if address is None:
            raise failure(Status.OUT_OF_MEMORY, "out of memory")
        return Snapshot(own_snapshot(address))

"""Frozen worlds."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _types as c
from ._enums import Status
from ._native import Owned, call, lib
from ._results import Bodies, Changes
from ._types import dtype_of
from ._vision import Vision


def own_snapshot(address: int) -> Owned:
    return Owned(address, lib.still_snapshot_release)


def native_snapshot(snapshot: "Snapshot") -> Owned:
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"expected a stillframe.Snapshot, not {type(snapshot).__name__}")
    return snapshot._handle


class Snapshot(Vision):
    """A frozen world, from World.capture() or a recording. It outlives either."""

    def __init__(self, handle: Owned) -> None:
        self._owned = handle

    @property
    def _handle(self) -> Owned:
        return self._owned

    @property
    def tick(self) -> int:
        return int(lib.still_snapshot_stamp(self._handle).tick)

    @property
    def time(self) -> float:
        """Seconds."""
        return float(lib.still_snapshot_stamp(self._handle).time)

    def hash(self) -> int:
        """Of all that a query can see, and not of the tick or time. Equal on every platform."""
        return int(lib.still_snapshot_hash(self._handle))

    def bounds(self) -> NDArray[np.float32]:
        """The lowest and the highest corner of the enabled bodies, of shape (2, 3)."""
        box = bytearray(lib.still_snapshot_bounds(self._handle))
        return np.frombuffer(box, np.float32).reshape(2, 3)

    def bodies(self) -> Bodies:
        """Every body, by rising slot."""
        count = self.body_count
        owners = np.empty(count, dtype_of(c.still_owner))
        infos = np.empty(count, dtype_of(c.still_body_info))
        lib.still_snapshot_bodies(self._handle, owners.ctypes.data, count, ctypes.c_size_t())
        lib.still_python_read_bodies(self._handle, owners.ctypes.data, count, infos.ctypes.data)
        return Bodies(infos)

    def diff(self, after: "Snapshot") -> Changes:
        """What was added, removed, moved or changed on the way from this snapshot to ``after``."""
        written, total = ctypes.c_size_t(), ctypes.c_size_t(1024)
        while True:
            changes = np.empty(total.value, dtype_of(c.still_change))
            if lib.still_snapshot_diff(self._handle, native_snapshot(after), changes.ctypes.data,
                                       len(changes), written, total) != Status.TRUNCATED:
                return Changes(changes[:written.value])

    def interpolate(self, after: "Snapshot", fraction: float) -> "Snapshot":
        """The world part of the way to ``after``, which comes from the same world or open file."""
        return Snapshot(own_snapshot(call(lib.still_snapshot_interpolate, self._handle,
                                          native_snapshot(after), fraction)))

    def __copy__(self) -> "Snapshot":
        return self

    def __deepcopy__(self, memo: Any) -> "Snapshot":
        return self

    def __repr__(self) -> str:
        return f"<stillframe.Snapshot of tick {self.tick} with {self.body_count} bodies>"

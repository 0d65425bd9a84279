"""What queries return: an array for each field, all of one shape."""

from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ._enums import Change
from ._types import BODY, Array, still_owner

Scalar = TypeVar("Scalar", bound=np.generic)
Self = TypeVar("Self", bound="Table")


class Table:
    """Fields are views of ``array``, which holds the C structures. Indexing selects rows."""

    def __init__(self, array: Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self: Self, rows: Any) -> Self:
        return type(self)(np.asarray(self.array[rows]))

    def __repr__(self) -> str:
        return f"<stillframe.{type(self).__name__} of shape {self.array.shape}>"


class Field(Generic[Scalar]):
    """A field of a Table, at a path in its structure: by default, the field's own name."""

    def __init__(self, *path: str) -> None:
        self._path = path

    def __set_name__(self, owner: type, name: str) -> None:
        self._path = self._path or (name,)

    @overload
    def __get__(self, table: None, owner: type) -> "Field[Scalar]":
        ...

    @overload
    def __get__(self, table: Table, owner: type) -> NDArray[Scalar]:
        ...

    def __get__(self, table: Table | None, owner: type) -> Any:
        if table is None:
            return self
        array = table.array
        for name in self._path:
            array = array[name]
        if "source_slot" in (array.dtype.names or ()):
            return array.getfield(BODY, still_owner.source_slot.offset)
        return array


class Matches(Table):
    """Bodies: the handle of each, and its user id."""

    body = Field[np.void]("owner")
    user = Field[np.uint64]()


class Overlaps(Matches):
    """Pairs that touch, by rising ``query`` and then slot. ``query`` is a flat index."""

    query = Field[np.intp]()


class Hits(Matches):
    """Where queries met bodies. Where ``found`` is false, all else is zero or ``NO_INDEX``."""

    found = Field[np.bool_]()
    distance = Field[np.float32]()
    point = Field[np.float32]()
    normal = Field[np.float32]()
    started_inside = Field[np.bool_]()
    back_face = Field[np.bool_]()
    material = Field[np.void]()
    part = Field[np.uint32]()
    triangle = Field[np.uint32]()
    u = Field[np.float32]()
    v = Field[np.float32]()


class Bodies(Matches):
    """The bodies of a snapshot, by rising slot. ``kind`` is a ShapeKind."""

    position = Field[np.float32]("pose", "position")
    rotation = Field[np.float32]("pose", "rotation")
    kind = Field[np.intc]("shape", "kind")
    size = Field[np.float32]("shape", "size")
    min = Field[np.float32]("bounds", "min")
    max = Field[np.float32]("bounds", "max")
    material = Field[np.void]()
    layers = Field[np.uint32]()
    enabled = Field[np.bool_]()
    sensor = Field[np.bool_]()


class States(Table):
    """Bodies as a live world has them now."""

    position = Field[np.float32]("pose", "position")
    rotation = Field[np.float32]("pose", "rotation")
    linear_velocity = Field[np.float32]()
    angular_velocity = Field[np.float32]()
    motion = Field[np.intc]()
    user = Field[np.uint64]()


class Changes(Table):
    """The bodies that differ between two snapshots, by rising slot."""

    before = Field[np.void]()
    after = Field[np.void]()
    user = Field[np.uint64]()

    def _has(self, bit: Change) -> NDArray[np.bool_]:
        return np.not_equal(self.array["what"] & int(bit), 0)

    @property
    def added(self) -> NDArray[np.bool_]:
        """Only the second snapshot has it, so ``before`` is zero."""
        return self._has(Change.ADDED)

    @property
    def removed(self) -> NDArray[np.bool_]:
        """Only the first snapshot has it, so ``after`` is zero."""
        return self._has(Change.REMOVED)

    @property
    def moved(self) -> NDArray[np.bool_]:
        """Its pose differs."""
        return self._has(Change.MOVED)

    @property
    def changed(self) -> NDArray[np.bool_]:
        """Its shape, material, layers, user id or flags differ."""
        return self._has(Change.CHANGED)

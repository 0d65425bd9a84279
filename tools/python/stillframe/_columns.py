"""Turns a caller's arrays, one for each field, into arrays of C structures."""

import ctypes
import math
import operator
from typing import Any, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ._enums import Status
from ._errors import failure
from ._native import lib
from ._types import Array, dtype_of

# Elements that are packed and answered at a time: few enough to stay in the processor's cache and
# to let Ctrl-C through, and enough to hide the cost of the calls.
BLOCK = 8192

# The path of a field, such as "pose.position", and its values.
Column = tuple[str, ArrayLike]


def _integers(values: Any, dtype: "np.dtype[Any]", name: str) -> Array:
    array: Array = np.asarray(values)
    if array.dtype.kind not in "iub":
        # NumPy makes floats of a list that has integers on both sides of 2**63.
        array = np.asarray(values, object)
        try:
            array = np.array([operator.index(x) for x in array.flat], object).reshape(array.shape)
        except TypeError:
            raise TypeError(f"{name} must be whole numbers") from None
    limits = np.iinfo(dtype)
    if array.size and not limits.min <= int(array.min()) <= int(array.max()) <= limits.max:
        raise failure(Status.INVALID_ARGUMENT, f"{name} must be from {limits.min} to {limits.max}")
    return array


def checked(values: Any, dtype: "np.dtype[Any]", name: str) -> Array:
    """An array that can be assigned to one of ``dtype`` without losing its meaning."""
    if dtype.names:
        if isinstance(values, (np.ndarray, np.void)) and values.dtype.names != dtype.names:
            raise TypeError(f"{name} must have the fields {dtype.names}, not {values.dtype}")
        if isinstance(values, int) or isinstance(values, list) and any(
                isinstance(value, (int, float)) for value in values[:1]):
            raise TypeError(f"{name} must be tuples of {dtype.names}, not plain numbers")
        if isinstance(values, tuple) and all(isinstance(v, (tuple, np.void)) for v in values):
            values = list(values)  # NumPy would take it for the fields of one element
        return np.asarray(values, dtype)
    if dtype.kind in "iu":
        return _integers(values, dtype, name)
    array: Array = np.asarray(values)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must be real numbers, not {array.dtype}")
    if dtype.shape and array.shape == (0,):
        return array.reshape(0, *dtype.shape)
    if dtype.shape and array.shape[-1:] != dtype.shape:
        raise failure(Status.INVALID_ARGUMENT, f"{name} must have {dtype.shape[0]} numbers on the "
                      f"last axis, but the shape is {array.shape}")
    return array


def packed(values: Any, kind: Any, name: str) -> Array:
    """A contiguous array of a C type."""
    dtype = dtype_of(kind)
    return np.require(checked(values, dtype, name), dtype.base, ["C", "A"])


def one(value: Any, kind: Any, name: str) -> Any:
    """A single value of a C type."""
    array = packed(value, kind, name)
    if array.nbytes != ctypes.sizeof(kind):
        raise failure(Status.INVALID_ARGUMENT, f"{name} must be one value, not {array.shape}")
    return kind.from_buffer_copy(array.tobytes())


def structures(array: Any, kind: Any) -> Any:
    """A flat, contiguous array seen as a ctypes array of that type."""
    return (kind * len(array)).from_buffer(array)


def optional(path: str, values: ArrayLike | None) -> Column | None:
    """A column that the caller may leave out."""
    return None if values is None else (path, values)


def _field(array: Array, path: str) -> Array:
    for name in path.split("."):
        array = array[name]
    return array


class Columns:
    """Fields of a C structure, given as arrays that broadcast against each other."""

    def __init__(self, template: ctypes.Structure, shape: tuple[int, ...] = (), /,
                 **columns: Column | None) -> None:
        """Each keyword is the caller's name for a column. Other fields are the template's. The
        columns broadcast against ``shape`` too."""
        self.kind = type(template)
        self._template: Array = np.frombuffer(bytearray(template), dtype_of(self.kind))
        given = []
        for name, column in columns.items():
            if column is not None:
                path, values = column
                field = _field(self._template, path)
                tail = field.shape[1:]
                array = checked(values, np.dtype((field.dtype, tail)), name)
                given.append((name, path, array, array.shape[:array.ndim - len(tail)], tail))
        try:
            self.shape = np.broadcast_shapes((1,), shape, *(head for _, _, _, head, _ in given))
        except ValueError:
            shapes = ", ".join(f"{name} {array.shape}" for name, _, array, _, _ in given)
            shapes += f", for {shape} elements" if shape else ""
            raise failure(Status.INVALID_ARGUMENT, f"the shapes do not match: {shapes}") from None
        self.count = math.prod(self.shape)

        self._vectors: list[tuple[int, Array, int]] = []  # the field's offset, and their address
        self._others: list[tuple[str, Array]] = []
        for _, path, array, head, tail in given:
            self._take(path, array, head, tail)

    def _take(self, path: str, array: Array, head: tuple[int, ...], tail: tuple[int, ...]) -> None:
        field = _field(self._template, path)
        if math.prod(head) == 1:
            field[0] = array.reshape(tail)
            return
        flat = np.broadcast_to(array, self.shape + tail).reshape(self.count, *tail)
        if not tail:
            self._others.append((path, flat))
            return
        flat = np.require(flat, np.float64 if flat.dtype == np.float64 else np.float32, ["C", "A"])
        offset = field.ctypes.data - self._template.ctypes.data
        self._vectors.append((offset, flat, flat.ctypes.data))

    def _blank(self, count: int) -> Array:
        # NumPy copies plain bytes many times faster than it copies structures.
        return self._template.view(f"V{self._template.itemsize}").repeat(count).view(
            self._template.dtype)

    def _fill(self, block: Array, first: int) -> None:
        count = len(block)
        for path, flat in self._others:
            _field(block, path)[...] = flat[first:first + count]
        start = block.ctypes.data
        for offset, flat, address in self._vectors:
            lib.still_python_spread(address + first * flat.strides[0], flat.itemsize == 8, count,
                                    flat.shape[1], start + offset, block.itemsize)

    def all(self) -> Array:
        """Every element, in one flat array."""
        elements = self._blank(self.count)
        for first in range(0, self.count, BLOCK):
            self._fill(elements[first:first + BLOCK], first)
        return elements

    def blocks(self) -> Iterator[tuple[int, Array]]:
        """The index of each block's first element, and the block, which the next one overwrites."""
        room = self._blank(min(BLOCK, self.count))
        for first in range(0, self.count, BLOCK):
            block = room[:self.count - first]
            self._fill(block, first)
            yield first, block

    def single(self) -> Any:
        """The only element, as a C structure."""
        if self.count != 1:
            raise failure(Status.INVALID_ARGUMENT, f"this takes one query, not {self.count}")
        return structures(self._template, self.kind)[0]

    def place(self, index: int) -> str:
        """Where a flat index lies in the caller's arrays, for a message."""
        place = tuple(int(i) for i in np.unravel_index(index, self.shape))
        return str(place[0] if len(place) == 1 else place)

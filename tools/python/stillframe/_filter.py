"""Which bodies a query sees."""

import ctypes
import dataclasses
from typing import Any, Callable, NamedTuple

from numpy.typing import ArrayLike

from . import _types as c
from ._columns import one, packed
from ._enums import QueryFlag


class Candidate(NamedTuple):
    """What ``Filter.accept`` is asked about. ``query`` is a flat index into the batch."""

    body: tuple[int, int]
    user: int
    layers: int
    part: int
    triangle: int
    material_id: int
    query: int


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Filter:
    """By default a query sees each enabled body but the sensors."""

    layers: int = 0
    """A body needs one of these bits. 0: no such need."""
    exclude_layers: int = 0
    """A body with any of these bits is ignored."""
    ignore: ArrayLike | None = None
    """Bodies that no element of the batch finds."""
    include_sensors: bool = False
    skip_start_inside: bool = False
    """Ignore solids that hold the start."""
    skip_back_faces: bool = False
    skip_resting: bool = False
    """Sweeps: ignore what the shape touches but does not move into."""
    linear_scan: bool = False
    """Test everything, with no index: the reference answer."""
    accept: Callable[[Candidate], bool] | None = None
    """The last word on each candidate. It must be pure. It holds the GIL, so it is slow."""


class NativeFilter:
    """A Filter as C takes it, for the length of one query."""

    def __init__(self, source: Filter | None) -> None:
        self.first_query = 0  # of the block in hand
        self._raised: list[BaseException] = []
        self._as_parameter_: Any = None
        if source is None:
            return
        native = c.still_filter(
            layers=one(source.layers, ctypes.c_uint32, "layers"),
            exclude_layers=one(source.exclude_layers, ctypes.c_uint32, "exclude_layers"),
            flags=sum(flag for flag in QueryFlag if getattr(source, flag.name.lower())))
        if source.ignore is not None:
            self._ignored = packed(source.ignore, c.still_body, "ignore")
            native.ignore, native.ignore_count = self._ignored.ctypes.data, self._ignored.size
        if source.accept is not None:
            self._accept = source.accept
            native.accept = c.Accept(self._ask)
        self._as_parameter_ = ctypes.byref(native)

    def _ask(self, _context: int, pointer: Any) -> bool:
        if self._raised:
            return False
        try:
            asked = pointer.contents
            return bool(self._accept(Candidate(
                (asked.owner.source_slot, asked.owner.source_generation), asked.user, asked.layers,
                asked.part, asked.triangle, asked.material_id,
                self.first_query + asked.query_index)))
        except BaseException as exception:  # it cannot pass through C
            self._raised.append(exception)
            return False

    def reraise(self) -> None:
        """Raises what ``accept`` raised, if anything."""
        if self._raised:
            raise self._raised.pop()

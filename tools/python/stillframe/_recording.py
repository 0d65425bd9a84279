"""Reading recordings."""

import ctypes
import operator
from typing import Any, Iterator, Sequence, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from . import _types as c
from ._columns import one
from ._enums import Status
from ._errors import failure
from ._native import Owned, lib
from ._reader import Reader, Reference
from ._recorder import Path
from ._snapshot import Snapshot, own_snapshot
from ._types import Array, dtype_of


def _load(reader: Reader, index: int) -> Owned:
    return own_snapshot(reader.call(lib.still_recording_frame, index))


class Frame(Snapshot):
    """A snapshot from a recording. It pickles as a reference, and loads again when first used."""

    def __init__(self, reference: Reference, loaded: Owned | None = None) -> None:
        self._reference = reference
        self._loaded = [] if loaded is None else [loaded]

    @property
    def index(self) -> int:
        """Its place in the file."""
        return self._reference.frame_count - 1

    @property
    def _handle(self) -> Owned:
        if not self._loaded:  # of threads that race here, all go on with the first one's
            self._loaded.append(_load(self._reference.resolve(), self.index))
        return self._loaded[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame, (self._reference,)

    def __dask_tokenize__(self) -> object:
        return "stillframe.Frame", *self._reference

    def __repr__(self) -> str:
        return f"<stillframe.Frame {self.index} of {self._reference.path!r}>"


class Recording(Sequence[Frame]):
    """The frames of a ``.still`` file, as open() found them. A slice is a Recording too, and loads
    nothing. Either pickles as a reference. Calls from several threads take turns."""

    def __init__(self, reference: Reference, indices: range, reader: Reader | None = None) -> None:
        self._reference = reference
        self._indices = indices
        self._own_reader = reader  # shared with its slices; None after unpickling

    @property
    def _reader(self) -> Reader:
        return self._own_reader or self._reference.resolve()

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Frame:
        ...

    @overload
    def __getitem__(self, index: slice) -> "Recording":
        ...

    def __getitem__(self, index: SupportsIndex | slice) -> "Frame | Recording":
        if isinstance(index, slice):
            return Recording(self._reference, self._indices[index], self._own_reader)
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no frame {index}: the recording has {len(self)}")
        reader, place = self._reader, self._indices[index]
        return Frame(reader.reference(place + 1), _load(reader, place))

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))

    def at_tick(self, tick: int) -> Frame:
        """The file's frame with this tick; the last one, if a rollback repeated it."""
        place = ctypes.c_size_t()
        self._reader.call(lib.still_recording_find_tick, one(tick, ctypes.c_uint64, "tick"), place)
        if place.value not in self._indices:
            raise failure(Status.EXPIRED, f"tick {tick} lies outside this part of the recording")
        return self[self._indices.index(place.value)]

    def _stamps(self) -> Array:
        stamps = np.empty(self._reference.frame_count, dtype_of(c.still_stamp))
        self._reader.use(lambda handle: lib.still_python_stamps(handle, len(stamps),
                                                                stamps.ctypes.data))
        return stamps.take(np.arange(self._indices.start, self._indices.stop, self._indices.step))

    @property
    def ticks(self) -> NDArray[np.uint64]:
        """Of each frame, without loading any."""
        return self._stamps()["tick"]

    @property
    def times(self) -> NDArray[np.float64]:
        """Of each frame, in seconds, without loading any."""
        return self._stamps()["time"]

    @property
    def names(self) -> dict[int, str]:
        """The names of bodies, by user id."""
        reader, user = self._reader, ctypes.c_uint64()

        def read(handle: Owned) -> dict[int, str]:
            names = {}
            for index in range(reader.info.name_count):
                name = lib.still_recording_name_at(handle, index, ctypes.byref(user))
                names[user.value] = name.decode(errors="replace")
            return names

        return dict(reader.use(read))

    @property
    def path(self) -> str:
        """Absolute, as pickles hold it."""
        return self._reference.path

    @property
    def version(self) -> int:
        """Of the file's format."""
        return int(self._reader.info.version)

    @property
    def torn(self) -> bool:
        """The file was not closed: its writer died or is still at work, or it was cut short."""
        return bool(self._reader.info.torn)

    def verify(self) -> None:
        """Checks the whole file, and raises a CorruptFileError that names its first bad chunk."""
        self._reader.call(lib.still_recording_verify, None, None)

    def close(self) -> None:
        """Closes the file, for its slices too. Frames that were read stay valid."""
        if self._own_reader:
            self._own_reader.close()

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Recording, (self._reference, self._indices)

    def __dask_tokenize__(self) -> object:
        return "stillframe.Recording", *self._reference, repr(self._indices)

    def __repr__(self) -> str:
        return f"<stillframe.Recording of {len(self)} frames of {self.path!r}>"


def open(path: Path, *, salvage: bool = False) -> Recording:
    """Opens a recording. One with a torn tail has every complete frame.

    With ``salvage``, damage that hides the later frames is no error, and the earlier ones open.
    """
    reader = Reader(path, salvage)
    count = reader.info.frame_count
    return Recording(reader.reference(count), range(count), reader)

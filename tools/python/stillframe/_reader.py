"""An open recording, and references that find one again in another process."""

import ctypes
import os
import threading
from typing import Any, Callable, NamedTuple

from . import _types as c
from ._enums import Status
from ._errors import failure
from ._native import Owned, call, lib
from ._recorder import Path, c_string

_MOST_SHARED_READERS = 4


class Reader:
    """The C handle, which one thread at a time may use."""

    def __init__(self, path: Path, salvage: bool) -> None:
        desc = c.still_recording_desc(salvage=salvage)
        address = call(lib.still_recording_open, c_string(os.fsencode(path), "path"),
                       ctypes.byref(desc))
        self._handle = Owned(address, lib.still_recording_close)
        self._lock = threading.RLock()
        self.path = os.fsdecode(os.path.realpath(path))
        self.salvage = salvage
        self.info = lib.still_recording_get_info(self._handle)

    def use(self, action: Callable[[Owned], Any]) -> Any:
        with self._lock:
            if not self._handle:
                raise failure(Status.INVALID_ARGUMENT, "the recording is closed")
            return action(self._handle)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.use(lambda handle: call(function, handle, *arguments))

    def reference(self, frame_count: int) -> "Reference":
        """To the first ``frame_count`` frames."""
        fingerprint = self.use(lambda handle: lib.still_recording_fingerprint(handle, frame_count))
        return Reference(self.path, self.salvage, frame_count, fingerprint)

    def close(self) -> None:
        with self._lock:
            lib.still_recording_close(self._handle.take())


class _SharedReaders(threading.local):
    """Keeping them spares each task the building of the level. Each thread has its own, so that
    threads do not wait for each other or undo each other's place in the file."""

    def __init__(self) -> None:
        self.by_file: dict[tuple[str, bool], Reader] = {}  # the last used comes last


_shared = _SharedReaders()


class Reference(NamedTuple):
    """The start of a recording, which may have grown since but must not have changed."""

    path: str
    salvage: bool
    frame_count: int
    fingerprint: int

    def resolve(self) -> Reader:
        readers, key = _shared.by_file, (self.path, self.salvage)
        reader = readers.pop(key, None)
        if reader is None or reader.reference(self.frame_count).fingerprint != self.fingerprint:
            reader = Reader(*key)
            if reader.reference(self.frame_count).fingerprint != self.fingerprint:
                raise failure(Status.IO_ERROR, f"'{self.path}' is no longer the recording that "
                              "was pickled: it has been replaced or cut short")
        readers[key] = reader
        if len(readers) > _MOST_SHARED_READERS:
            del readers[next(iter(readers))]
        return reader

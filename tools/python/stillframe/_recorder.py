"""Writing recordings."""

import ctypes
import os
import threading
from typing import Any

from . import _types as c
from ._columns import one
from ._enums import Status
from ._errors import failure
from ._native import Owned, call, lib
from ._snapshot import Snapshot, native_snapshot

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def c_string(text: bytes, name: str) -> bytes:
    """C would take a null character for the end, and so use another file or name."""
    if b"\0" in text:
        raise failure(Status.INVALID_ARGUMENT, f"the {name} has a null character in it")
    return text


def _abandon(address: int, close: Any = lib.still_recorder_close) -> None:
    """``close`` is bound early, since this may run while the interpreter shuts down."""
    close(address, None)


class Recorder:
    """Writes snapshots to a new ``.still`` file. Calls from several threads take turns."""

    def __init__(self, path: Path, *, overwrite: bool = False) -> None:
        """Raises FileError if the file exists, unless ``overwrite`` is set."""
        desc = c.still_recorder_desc(overwrite=overwrite)
        address = call(lib.still_recorder_create, c_string(os.fsencode(path), "path"),
                       ctypes.byref(desc))
        self._handle = Owned(address, _abandon)
        self._lock = threading.Lock()

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            if not self._handle:
                raise failure(Status.INVALID_ARGUMENT, "the recorder is closed")
            call(function, self._handle, *arguments)

    def append(self, snapshot: Snapshot) -> None:
        """Adds a frame, which from then on survives the death of the process."""
        self._call(lib.still_recorder_append, native_snapshot(snapshot))

    def set_name(self, user: int, name: str) -> None:
        """Names the bodies that have this user id, in every frame."""
        self._call(lib.still_recorder_set_name, one(user, ctypes.c_uint64, "user"),
                   c_string(name.encode(), "name"))

    def close(self) -> None:
        """Ends the file. Closing again does nothing."""
        with self._lock:
            call(lib.still_recorder_close, self._handle.take())

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

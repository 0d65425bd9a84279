"""Exceptions, which carry the C library's message."""

from ._enums import Status
from ._types import still_error


class Error(Exception):
    """A call into the library failed, and ``status`` says how."""

    status = Status.INVALID_ARGUMENT


class ArgumentError(Error, ValueError):
    """An argument makes no sense, lies past a limit, or names a body that is gone."""


class OutOfMemoryError(Error, MemoryError):
    """The library could not allocate."""


class MissingTickError(Error, LookupError):
    """No frame has that tick."""


class FileError(Error, OSError):
    """A file could not be opened, read or written."""


class CorruptFileError(FileError):
    """A file is no recording, is damaged, or has a newer format."""


_CLASSES: dict[int, type[Error]] = {
    Status.OUT_OF_MEMORY: OutOfMemoryError,
    Status.EXPIRED: MissingTickError,
    Status.NOT_YET: MissingTickError,
    Status.IO_ERROR: FileError,
    Status.CORRUPT_FILE: CorruptFileError,
}


def failure(status: int, message: str | bytes, where: str = "") -> Error:
    """The exception for a status. ``where`` starts its message."""
    text = message if isinstance(message, str) else message.decode(errors="replace")
    exception = _CLASSES.get(status, ArgumentError)(f"{where}: {text}" if where else text)
    exception.status = Status(status)
    return exception


def check(error: still_error, where: str = "") -> None:
    """Raises what a call left in ``error``, if anything."""
    if error.status != Status.OK:
        raise failure(error.status, error.message, where)

"""The C enumerations. Each member is its C name without ``STILL_`` and the group's prefix."""

import enum


class Status(enum.IntEnum):
    """Why a call failed."""

    OK = 0
    INVALID_ARGUMENT = 1
    OUT_OF_MEMORY = 2
    STALE_HANDLE = 3
    FOREIGN_OWNER = 4
    WRONG_MOTION = 5
    TRUNCATED = 6
    EXPIRED = 7
    NOT_YET = 8
    OVER_LIMIT = 9
    IO_ERROR = 10
    CORRUPT_FILE = 11


class ShapeKind(enum.IntEnum):
    """Meshes and heightfields are two-sided surfaces; the rest are solid."""

    SPHERE = 1
    BOX = 2
    CAPSULE = 3
    CYLINDER = 4
    CONE = 5
    HULL = 6
    MESH = 7
    HEIGHTFIELD = 8
    COMPOUND = 9


class Motion(enum.IntEnum):
    """What moves a body in a step: nothing, its velocity alone, or forces and contacts too."""

    STATIC = 0
    KINEMATIC = 1
    DYNAMIC = 2


class Lock(enum.IntFlag):
    """The world axes that a step does not move a body along, or turn it about."""

    LINEAR_X = 1
    LINEAR_Y = 2
    LINEAR_Z = 4
    ANGULAR_X = 8
    ANGULAR_Y = 16
    ANGULAR_Z = 32


class QueryFlag(enum.IntEnum):
    """The switches of a Filter, which has each as a field."""

    INCLUDE_SENSORS = 1
    SKIP_START_INSIDE = 2
    SKIP_BACK_FACES = 4
    SKIP_RESTING = 8
    LINEAR_SCAN = 16


class Change(enum.IntEnum):
    """The bits that say how a body differs between two snapshots."""

    ADDED = 1
    REMOVED = 2
    MOVED = 4
    CHANGED = 8


class Projection(enum.IntEnum):
    """How rays leave a camera."""

    PERSPECTIVE = 0
    ORTHOGRAPHIC = 1


class Depth(enum.IntEnum):
    """What a projection gives the near and far planes: -1 and 1, 0 and 1, or 1 and 0."""

    OPENGL = 0
    DIRECT3D = 1
    REVERSED = 2


class Select(enum.IntEnum):
    """The switches of a selection."""

    INSIDE = 1
    VISIBLE = 2


class Edit(enum.IntEnum):
    """The edits that the package's own loop makes."""

    REMOVE = 0
    SHAPE = 1
    MATERIAL = 2
    LAYERS = 3
    ENABLED = 4
    MOTION = 5
    VELOCITY = 6
    IMPULSE = 7

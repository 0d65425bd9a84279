"""Frozen worlds of bodies, and queries on them with NumPy arrays in and out.

    with stillframe.open("match.still") as recording:
        hits = recording[-1].raycast(origins, directions)
        print(hits.distance[hits.found])

Units are metres, seconds, kilograms and radians. Rotations are quaternions (x, y, z, w).
"""

from ._camera import Camera
from ._enums import Depth, Lock, Motion, ShapeKind, Status
from ._errors import (ArgumentError, CorruptFileError, Error, FileError, MissingTickError,
                      OutOfMemoryError)
from ._filter import Candidate, Filter
from ._native import isa
from ._recorder import Recorder
from ._recording import Frame, Recording, open
from ._results import Bodies, Changes, Hits, Matches, Overlaps, States
from ._shapes import Shape, box, capsule, compound, cone, cylinder, heightfield, hull, mesh, sphere
from ._snapshot import Snapshot
from ._types import BODY, MATERIAL, NO_INDEX
from ._vision import Images
from ._world import World

__version__ = "0.1.0"

__all__ = [
    "BODY", "MATERIAL", "NO_INDEX", "ArgumentError", "Bodies", "Camera", "Candidate", "Changes",
    "CorruptFileError", "Depth", "Error", "FileError", "Filter", "Frame", "Hits", "Images", "Lock",
    "Matches", "MissingTickError", "Motion", "OutOfMemoryError", "Overlaps", "Recorder",
    "Recording", "Shape", "ShapeKind", "Snapshot", "States", "Status", "World", "box", "capsule",
    "compound", "cone", "cylinder", "heightfield", "hull", "isa", "mesh", "open", "sphere",
]

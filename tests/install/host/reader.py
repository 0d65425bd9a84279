"""Prints what main.c does, from its recording. Usage: reader.py FILE."""

import sys

import stillframe as sf

with sf.open(sys.argv[1]) as recording:
    frame = recording[0]
    hits = frame.raycast([(0, 10, 0)], (0, -1, 0))
    print(f"{hits.distance[0]:.1f} {frame.hash()}")

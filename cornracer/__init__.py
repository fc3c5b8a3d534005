"""Corn Racer: draw a track, drive it, evolve an autopilot. The Python API is `cornracer.api`."""

__version__ = "1.4.0"

"""The screen that imports a track file."""

"""One file to share or hand in: a track, with autopilots, their runs' settings, and ghosts."""

"""Where tracks, autopilots and runs are kept, and how they are written and read."""

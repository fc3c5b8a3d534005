"""The search for a better autopilot, and the run that logs and saves it."""

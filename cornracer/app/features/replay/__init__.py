"""The screen that replays an autopilot's lap."""

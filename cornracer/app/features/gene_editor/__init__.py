"""The screen on which an autopilot's genes are changed by hand."""

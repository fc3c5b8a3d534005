"""The screen on which a person drives."""

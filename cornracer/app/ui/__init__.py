"""Colours, text, icons, widgets and dialogs."""

"""Errors, argument checks, text and atomic versioned files. Nothing here knows of racing."""

"""Tracks: how a stroke or a file becomes a `Track`, with its road, start and gates."""

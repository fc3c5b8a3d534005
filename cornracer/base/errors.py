"""The one exception that users are meant to read."""


class CornRacerError(Exception):
    """Bad input or an unusable file. The message names the cause and is fit to show as it is."""

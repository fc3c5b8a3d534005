"""What the editor does to a track, apart from its screen."""

"""Finds the road, and the way round it, in a picture or a map."""

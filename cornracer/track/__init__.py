"""From a stroke or a file to a `Track`: the road, the start and the course."""

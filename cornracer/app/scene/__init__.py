"""What is drawn in metres: the camera, the cornfield, the road and what drives on it."""

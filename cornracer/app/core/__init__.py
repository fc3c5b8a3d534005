"""What every other part of the window builds on: the Host protocol, drawing and services."""

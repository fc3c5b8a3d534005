"""The screens of route search and the grid race."""

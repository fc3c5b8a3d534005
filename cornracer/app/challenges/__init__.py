"""The screens of the four challenges."""

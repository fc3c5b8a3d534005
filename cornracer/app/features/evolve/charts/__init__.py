"""A run's history as charts, with earlier runs to compare it with."""

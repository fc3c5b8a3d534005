"""The screen that sets up an experiment, runs it, and exports the results."""

"""The parts of the Evolve screen."""

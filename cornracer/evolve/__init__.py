"""Evolution: fitness functions, operators, search strategies, runs and experiments."""

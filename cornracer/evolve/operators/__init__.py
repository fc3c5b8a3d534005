"""The genetic algorithm's operators: selection, crossover and mutation."""

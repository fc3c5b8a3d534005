"""The breeding view: one generation, step by step, and any car with its family."""

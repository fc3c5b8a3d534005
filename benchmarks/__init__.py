"""Times every feature: `python -m benchmarks`."""

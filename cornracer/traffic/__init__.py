"""Slow tractors. They ignore the racers, so a flow is worked out once and then looked up."""

"""Leagues, the duel, route search and the grid race. Nothing in the core imports them."""

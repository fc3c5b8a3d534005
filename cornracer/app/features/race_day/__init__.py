"""The screens of races, leagues and duels."""

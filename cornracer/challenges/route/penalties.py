"""Extra costs for moves close to obstacles."""

from dataclasses import astuple, dataclass

from cornracer.base.errors import CornRacerError

MIN_FACTOR, MAX_FACTOR = 0.01, 1000.0


@dataclass(frozen=True)
class Penalties:
    """Factors on a move's cost. The first ring is the cells that touch an obstacle."""

    along: float = 1.5  # within the first ring
    leaving: float = 1.1
    entering: float = 1.3
    second_ring: float = 1.0  # into or within the ring around the first

    def __post_init__(self) -> None:
        for factor in astuple(self):
            if not MIN_FACTOR <= factor <= MAX_FACTOR:
                raise CornRacerError(
                    f"A penalty must be from {MIN_FACTOR:g} to {MAX_FACTOR:g}, not {factor:g}."
                )

    def by_ring(self) -> list[list[float]]:
        """Return a move's factor, [from][to], where 0 is clear, 1 the second ring, 2 the first."""
        from_outside = [1.0, self.second_ring, self.entering]
        return [from_outside, from_outside, [self.leaving, self.leaving, self.along]]


NO_PENALTIES = Penalties(1.0, 1.0, 1.0)

"""The lap of a road that crosses or touches itself: straight on at each such place."""

import numpy as np
import shapely

from cornracer.track.line import Array, distances_along, points_at, resample

LONGEST_CROSSING = 3.0  # road widths between the two forks that a slanted crossing makes
_PAIRINGS = (((0, 1), (2, 3)), ((0, 2), (1, 3)), ((0, 3), (1, 2)))


def through_crossings(chains: list[Array], road: shapely.Polygon) -> Array | None:
    """Return one loop (n, 3) along all the chains, or None if the road really forks.

    A chain is a path from junction to junction, in rows of x, y and the distance to a wall.
    """
    width = 2 * float(np.median(np.concatenate(chains)[:, 2]))
    crossing_of, roads = _crossings(chains, width)
    # Arm 2i leaves a crossing along road i, and arm 2i + 1 is the same road from its other end.
    arms = [way for chain in roads for way in (chain, chain[::-1])]
    places = [crossing_of.get(tuple(arm[0])) for arm in arms]
    if not arms or None in places:
        return None
    onward: dict[int, int] = {}
    for place in set(places):
        onward |= _straight_on([i for i, at in enumerate(places) if at == place], arms, width)
    order = [0]
    while (following := onward[order[-1] ^ 1]) != 0:
        order.append(following)
    if len(order) < len(roads):
        return None
    for trim in (0.8 * width, 0.0):
        loop = np.concatenate([_trimmed(arms[i], trim) for i in order])
        if road.contains(shapely.LinearRing(loop[:, :2])):
            return loop
    return None


def _crossings(chains: list[Array], width: float) -> tuple[dict[tuple, int], list[Array]]:
    """Return the crossing that each fork belongs to, and the chains that run between crossings.

    A crossing is two forks with a short chain between them.
    """
    crossing_of: dict[tuple, int] = {}
    roads = []
    for number, chain in enumerate(sorted(chains, key=lambda chain: distances_along(chain)[-1])):
        ends = {tuple(chain[0]), tuple(chain[-1])}
        short = distances_along(chain)[-1] < LONGEST_CROSSING * width
        if short and len(ends) == 2 and not ends & crossing_of.keys():
            crossing_of |= dict.fromkeys(ends, number)
        else:
            roads.append(chain)
    return crossing_of, roads


def _straight_on(meeting: list[int], arms: list[Array], width: float) -> dict[int, int]:
    """Return, for each of the four arms of a crossing, the arm most nearly opposite."""
    stretches = [points_at(arms[i], np.array([0.5, 1.5]) * width)[:, :2] for i in meeting]
    angles = [np.arctan2(*(far - near)) for near, far in stretches]
    best = min(_PAIRINGS, key=lambda pairs: sum(np.cos(angles[a] - angles[b]) for a, b in pairs))
    return {meeting[a]: meeting[b] for pair in best for a, b in (pair, pair[::-1])}


def _trimmed(arm: Array, trim: float) -> Array:
    """Return an arm without its ends, which swerve towards the middle of the crossing."""
    even = resample(arm, float(np.median(arm[:, 2])) / 4, closed=False)
    along = distances_along(even)
    trim = min(trim, along[-1] / 4)
    return even[(along >= trim) & (along <= along[-1] - trim)]

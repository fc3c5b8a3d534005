"""The impulse between two rigid bodies that collide. Each is a `BODY`; forces are per kilogram."""

from cornracer.base.inlining import inlined
from cornracer.sim.state import Record

RESTITUTION = 0.2  # the share of the closing speed at which bodies part
FRICTION = 0.3  # the greatest impulse along the touching surfaces, over that into them

Pair = tuple[float, float]


@inlined
def _lever(body: Record, point: Pair, way: Pair) -> float:
    """Return the arm, in m, with which a push at `point` along `way` turns a body to the left."""
    return (point[0] - body.x) * way[1] - (point[1] - body.y) * way[0]


@inlined
def _closing(a: Record, b: Record, gyration: float, point: Pair, way: Pair) -> Pair:
    """Return how fast `a` gains on `b` at a point along `way`, and the impulse that stops that."""
    a_arm, b_arm = _lever(a, point, way), _lever(b, point, way)
    speed = (a.vx - b.vx) * way[0] + (a.vy - b.vy) * way[1]
    speed += a.yaw_rate * a_arm - b.yaw_rate * b_arm
    give = a.mobility * (1 + a_arm**2 / gyration) + b.mobility * (1 + b_arm**2 / gyration)
    return speed, speed / give


@inlined
def _push(body: Record, gyration: float, point: Pair, way: Pair, impulse: float) -> None:
    body.vx += body.mobility * impulse * way[0]
    body.vy += body.mobility * impulse * way[1]
    body.yaw_rate += body.mobility * impulse * _lever(body, point, way) / gyration


@inlined
def collide(a: Record, b: Record, gyration: float, point: Pair, normal: Pair) -> float:
    """Bounce two bodies off each other, and return the speed in m/s at which they were closing.

    `normal` is the unit vector from `a` to `b`, and `gyration` the yaw inertia over the mass. Both
    get the same impulse at the same point, which conserves momentum. Neither the bounce nor the
    friction is more than twice what stops the motion that it opposes, so energy never grows.
    """
    speed, stopping = _closing(a, b, gyration, point, normal)
    if speed > 0:
        bounce, tangent = (1 + RESTITUTION) * stopping, (-normal[1], normal[0])
        _push(a, gyration, point, normal, -bounce)
        _push(b, gyration, point, normal, bounce)
        sticking = _closing(a, b, gyration, point, tangent)[1]
        rub = min(max(sticking, -FRICTION * bounce), FRICTION * bounce)
        _push(a, gyration, point, tangent, -rub)
        _push(b, gyration, point, tangent, rub)
    return speed

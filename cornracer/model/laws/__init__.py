"""The control laws: how an autopilot turns its genes and a scan into a command."""

from cornracer.model.laws import classic, net
from cornracer.model.laws.law import Law

# A new law is a module with a `LAW`, and its place in this table.
LAWS: dict[str, Law] = {law.name: law for law in (classic.LAW, net.LAW)}
DEFAULT_LAW = classic.LAW


def extension_of(name: str) -> Law | None:
    """Return the first law that an autopilot of this one can be promoted to, if there is any."""
    return next((law for law in LAWS.values() if law.extends == name), None)

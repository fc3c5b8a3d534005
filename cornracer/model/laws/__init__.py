"""The control laws: how an autopilot turns its genes and a scan into a command."""

from cornracer.model.laws import classic, guided, net
from cornracer.model.laws.law import Law

# A new law is a module with a `LAW`, and its place in this table.
LAWS: dict[str, Law] = {law.name: law for law in (classic.LAW, net.LAW)}
DEFAULT_LAW = classic.LAW
# The form that a law takes in a guided autopilot. Its rays also see what stands between them.
GUIDED_LAWS: dict[str, Law] = {guided.LAW.name: guided.LAW}
ALL_LAWS = [*LAWS.values(), *GUIDED_LAWS.values()]


def law_named(name: str, is_guided: bool = False) -> Law:
    """Return a law of the table, or its guided form."""
    return (GUIDED_LAWS if is_guided else LAWS)[name]


def extension_of(name: str) -> Law | None:
    """Return the first law that an autopilot of this one can be promoted to, if there is any."""
    return next((law for law in LAWS.values() if law.extends == name), None)

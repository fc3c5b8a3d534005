"""`cornracer duel`"""

from cornracer.cli import options


def add_commands(commands: options.Commands) -> None:
    pass

"""The commands that only open the window."""

import argparse

from cornracer.cli import options


def add_commands(commands: options.Commands) -> None:
    pass


def open_home(args: argparse.Namespace) -> None:
    pass

"""Lets `python -m cornracer` run the command line."""

from cornracer.cli import main

raise SystemExit(main())

"""Runs Corn Racer from a checkout, which then holds your tracks, autopilots and logs."""

from pathlib import Path

from cornracer.cli import main

if __name__ == "__main__":
    raise SystemExit(main(checkout=Path(__file__).resolve().parent))

"""The options that set a run's `Settings`, which `evolve` and `experiment` share."""

import argparse
from typing import Any, get_args

from cornracer.base.text import number_or_word
from cornracer.cli import options
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.fitness.terms import TERMS
from cornracer.evolve.operators.table import MATE, MUTATE, SELECT
from cornracer.evolve.settings import PRESETS, Change, Replacement, SearchKind, Settings
from cornracer.model.laws import DEFAULT_LAW, LAWS

# Each is the name of an option's value, and all but the preset are fields of `Settings` too.
SETTING_OPTIONS = ("preset", *(name for name in Settings.__struct_fields__ if name != "conditions"))
CONDITION_OPTIONS = ("sensor_noise", "control_error", "traffic")


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Add an option for every setting. Its value is None unless the user gives it."""
    options.add_seed(parser, None)
    options.add_track_options(parser)
    usual = Settings()

    def adder(title: str) -> Any:
        group = parser.add_argument_group(title)

        def add(flag: str, about: str, **how: Any) -> None:
            default = getattr(usual, flag[2:].replace("-", "_"), None)
            group.add_argument(
                flag,
                help=f"{about} (default: {default})" if default and default is not True else about,
                **how,
            )

        return add

    count, share = {"type": int, "metavar": "N"}, {"type": float, "metavar": "P"}
    add = adder("driver and search")
    add(
        "--pilot",
        f"the control law (default: {DEFAULT_LAW.name}, or net with rivals)",
        choices=LAWS,
    )
    guided = (
        "a net corrects a guide that dodges and brakes (default: on a real car, or with rivals)"
    )
    add("--guided", guided, action=argparse.BooleanOptionalAction)
    add("--max-speed", "the most that the driver ever asks for, in m/s", type=float, metavar="V")
    add("--rays", "rays that the car sees with, 3 to 64 (default: 20)", **count)
    add("--preset", "a set of settings, which other options override", choices=PRESETS)
    add("--search", "genetic algorithm or CMA-ES (default: by pilot)", choices=get_args(SearchKind))
    add("--population", "cars in a generation", **count)

    add = adder("fitness")
    add("--fitness", f"{', '.join(FITNESSES)}, or your own file", metavar="NAME|FILE.py")
    terms = f"the weight of a term, of {', '.join(TERMS)}; may repeat"
    add("--weight", terms, dest="weights", type=parse_weight, action="append", metavar="TERM=W")
    add("--validation", "laps that a new champion is tried on; 0 for none", **count)

    add = adder("genetic algorithm")
    add("--select", "how parents are chosen", choices=SELECT)
    add("--tournament", "cars in each tournament", **count)
    add("--elite", "best cars that live on unchanged", **count)
    add("--replacement", "whether parents live on too", choices=get_args(Replacement))
    add("--mate", "the crossover", choices=MATE)
    add("--crossover", "chance for each child", **share)
    add("--mirroring", "first chance that a crossed child is made symmetric", **share)
    add("--mutate", "the mutation", choices=MUTATE)
    add("--mutation", "chance for each gene", **share)
    add("--mutation-size", "first standard deviation of a mutation", type=float, metavar="SIGMA")
    add("--cooling", "the size's factor each generation; 1 fixes it", type=float, metavar="K")
    add("--breeding", "numpy's or DEAP's Gaussian mutation", choices=("vectorised", "deap"))
    change = {
        "dest": "changes",
        "type": parse_change,
        "action": "append",
        "metavar": "GEN:OPTION=VALUE",
    }
    add("--change", "change one of these mid-run, as in 20:mutation=0.5; may repeat", **change)

    add = adder("drivers that go anywhere")
    add("--starts", "random starts, or stretches, on each track", **count)
    add("--both-directions", "drive each track both ways", action="store_true", default=None)
    add("--generated", "train on this many generated tracks too", **count)
    rough = "make many of those like maps of real places (default: yes)"
    add("--mapped", rough, action=argparse.BooleanOptionalAction)
    faulty = "train in cars with random faults (default: for a net on a real car)"
    add("--randomize", faulty, action=argparse.BooleanOptionalAction)
    add("--fault-size", "the share of the car file's faults to use", type=float, metavar="SHARE")
    add("--rivals", "train among up to this many other cars, 1 to 7", **count)
    options.add_conditions(parser)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options that the user gave, as keyword arguments for `make_settings`."""
    values = options.given(args, SETTING_OPTIONS)
    if args.weights:
        values["weights"] = dict(args.weights)
    return {**values, "conditions": options.conditions_of(args)}


def parse_weight(text: str) -> tuple[str, float]:
    """Return the term and the weight of `TERM=W`."""
    term, _, weight = text.partition("=")
    try:
        return term, float(weight)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be like smoothness=2, not {text}") from None


def parse_change(text: str) -> Change:
    """Return the change that `GEN:OPTION=VALUE` stands for."""
    generation, _, rest = text.partition(":")
    option, _, value = rest.partition("=")
    if not (generation.isdecimal() and value):
        raise argparse.ArgumentTypeError(f"must be like 20:mutation=0.5, not {text}")
    return Change(int(generation), option.replace("-", "_"), number_or_word(value))

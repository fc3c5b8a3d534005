"""An experiment's figure, for a slide or a paper. matplotlib is imported only to draw one."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted, on_one_line
from cornracer.evolve.experiment.curves import COLOURS, arm_curves, band_opacity, value_range
from cornracer.evolve.experiment.plan import Plan, flag_of, flat_settings, value_text
from cornracer.evolve.experiment.saved import RunResult
from cornracer.evolve.experiment.statistics import AXES, MEASURES
from cornracer.evolve.experiment.tables import runs_by_arm, seeds_text, summaries

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
DASHES = ("solid", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (9, 2)))  # for grey print
WIDTH_IN, PANEL_IN, CAPTION_LINE_IN, LEGEND_LINE_IN = 10.0, 4.2, 0.165, 0.27
CAPTION_LETTERS = 145  # on a line
DPI = 200
_STYLE: Any = {
    "font.size": 12,
    "text.parse_math": False,  # a $ in a track's name is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "svg.fonttype": "none",  # text stays text, to be searched and edited
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}


def format_of(path: Path) -> str:
    """Return the format that a figure's file name asks for."""
    if (kind := path.suffix.lower()[1:]) not in FORMATS:
        raise CornRacerError(f"{path}: A figure's name must end in .png, .svg or .pdf.")
    return kind


def check_panels(measures: Sequence[str], axis: str) -> None:
    """Raise `CornRacerError` unless these are names of measures and of an axis."""
    for measure in measures:
        if measure not in MEASURES:
            raise CornRacerError(f"The measure must be {' or '.join(MEASURES)}, not {measure}.")
    if axis not in AXES:
        raise CornRacerError(f"A curve is drawn against {' or '.join(AXES)}, not {axis}.")
    if not measures:
        raise CornRacerError("Name a measure for the figure to show.")


def figure_bytes(
    plan: Plan,
    runs: Sequence[RunResult],
    version: str,
    kind: str,
    measures: Sequence[str],
    axis: str,
) -> bytes:
    """Return the file of a figure with a panel for each measure, and one for each test track."""
    check_panels(measures, axis)
    if not runs:
        raise CornRacerError("No run has finished, so there is nothing to draw.")
    import matplotlib.style

    file, measures = io.BytesIO(), list(dict.fromkeys(measures))
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # such a letter is drawn as a box
        figure = _figure(plan, runs, measures, axis, caption(plan, runs, version, measures, axis))
        figure.savefig(file, format=kind, dpi=DPI)
    return file.getvalue()


def caption(
    plan: Plan, runs: Sequence[RunResult], version: str, measures: Sequence[str], axis: str
) -> list[str]:
    """Return the paragraphs that say what a figure shows, and every setting behind it."""
    shown = [seeds_text(plan, runs)]
    if any(not MEASURES[measure].is_share for measure in measures):
        shown.append("Lines are medians, and bands span the quartiles.")
    if "lap" in measures:
        shown.append(
            f"Laps are from a standing start on {_first_track(plan)}. A run without a lap counts "
            "as the slowest, so a line begins once most runs have one. Slow laps are off the top."
        )
    if axis == "evaluations" or plan.seconds:
        shown.append("A curve ends with its shortest run.")
    if plan.test_tracks:
        shown.append(
            "Test tracks show the arms in the legend's order: a dot for each champion that laps, "
            "and if most do, the median with its 95 % interval."
        )
    each = [flat_settings(arm.settings) for arm in plan.arms]
    shared = {n: v for n, v in each[0].items() if all(n in one and one[n] == v for one in each)}
    if "fitness" in measures and not {"fitness", "weights"} <= shared.keys():
        shown.append("The arms' fitness functions differ, so their values cannot be compared.")
    tracks = ", ".join(track.name for track in plan.tracks) or "generated only"
    origin = f" Starting autopilot: {plan.origin.name}." if plan.origin else ""
    paragraphs = [
        " ".join(shown),
        f"Corn Racer {version}. Training tracks: {tracks}.{origin} Settings: {_listed(shared)}.",
    ]
    others: dict[str, list[str]] = {}  # the arms that have each list of further settings
    for arm, settings in zip(plan.arms, each, strict=True):
        own = {
            n: v
            for n, v in settings.items()
            if n not in shared and (n, v) not in arm.values.items()
        }
        if own:
            others.setdefault(_listed(own), []).append(arm.label)
    paragraphs += [f"With {' or '.join(arms)}: {listed}." for listed, arms in others.items()]
    return [on_one_line(paragraph) for paragraph in paragraphs]


def _listed(settings: dict[str, Any]) -> str:
    return ", ".join(f"{flag_of(name)}={value_text(value)}" for name, value in settings.items())


def _first_track(plan: Plan) -> str:
    return plan.tracks[0].name if plan.tracks else "each run's first generated track"


def _figure(
    plan: Plan, runs: Sequence[RunResult], measures: list[str], axis: str, paragraphs: list[str]
) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    lines = [
        line
        for paragraph in paragraphs
        for line in textwrap.wrap(paragraph, CAPTION_LETTERS, break_on_hyphens=False)
    ]
    arms = [(at, arm, own) for at, (arm, own) in enumerate(runs_by_arm(plan, runs)) if own]
    labels = [on_one_line(f"{arm.label} ({counted(len(own), 'run')})") for _, arm, own in arms]
    legend_columns = max(1, min(len(labels), 4, 105 // (max(map(len, labels)) + 7)))
    panels = len(measures) + len(plan.test_tracks)
    columns = min(panels, 2)
    rows = -(-panels // columns)
    caption_in = CAPTION_LINE_IN * len(lines) + 0.2
    legend_in = LEGEND_LINE_IN * -(-len(labels) // legend_columns)
    height_in = PANEL_IN * rows**0.75 + legend_in + caption_in

    figure = Figure((WIDTH_IN, height_in))
    share = caption_in / height_in
    figure.set_layout_engine(
        "constrained", w_pad=0.1, h_pad=0.08, rect=(0.005, share, 0.985, 0.995 - share)
    )
    axes = [figure.add_subplot(rows, columns, panel + 1) for panel in range(panels)]
    for panel, measure in zip(axes, measures, strict=False):
        _draw_curves(panel, plan, runs, measure, axis)
    for track, panel in enumerate(axes[len(measures) :]):
        _draw_test(panel, plan, runs, track)
    handles = [Line2D([], [], **_line_style(at)) for at, _, _ in arms]
    figure.legend(handles, labels, loc="outside upper center", ncols=legend_columns, frameon=False)
    figure.text(
        0.015, 0.1 / height_in, "\n".join(lines), size=8.5, color="#333333", linespacing=1.4
    )
    return figure


def _line_style(arm: int) -> dict[str, Any]:
    return {"color": COLOURS[arm % len(COLOURS)], "linestyle": DASHES[arm % len(DASHES)], "lw": 2.2}


def _draw_curves(
    panel: "Axes", plan: Plan, runs: Sequence[RunResult], measure: str, axis: str
) -> None:
    from matplotlib.ticker import MaxNLocator

    curves = arm_curves(plan, runs, measure, axis)
    panel.set(xlabel=AXES[axis], ylabel=MEASURES[measure].axis_label)
    panel.set_xlim(0, max(max(one.x, default=1) for one in curves.values()))
    panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    panel.grid()
    ends = value_range(list(curves.values()), measure)
    if ends is None:
        panel.set_yticks([])
        panel.text(0.5, 0.5, "Too few runs have a lap", ha="center", transform=panel.transAxes)
        return
    panel.set_ylim(*ends)
    for at, (x, low, middle, high) in curves.items():
        style, top = _line_style(at), np.minimum(high, 2 * ends[1] - ends[0])
        panel.fill_between(
            x, low, top, color=style["color"], alpha=band_opacity(len(curves)), linewidth=0
        )
        is_point = np.isfinite(middle).sum() == 1
        panel.plot(x, middle, **style, marker="o" if is_point else None, clip_on=not is_point)


def _draw_test(panel: "Axes", plan: Plan, runs: Sequence[RunResult], track: int) -> None:
    """Draw every champion's lap on a test track, above the share of each arm that lapped it."""
    name = textwrap.shorten(on_one_line(plan.test_tracks[track].name), 24, placeholder="…")
    panel.set(ylabel=f"Lap time on {name} (s)", xlabel="Champions that lap this test track")
    panel.grid(axis="y")
    arms = [(at, own) for at, (_, own) in enumerate(runs_by_arm(plan, runs)) if own]
    tests = [summary.tests[track] for summary in summaries(plan, runs)]
    for place, (at, own) in enumerate(arms):
        laps = [lap for run in own if (lap := run.tests[track].lap_s)]
        offsets = np.linspace(-0.2, 0.2, len(laps) + 2)[1:-1]
        panel.scatter(place + offsets, laps, 22, _line_style(at)["color"], alpha=0.8, linewidths=0)
    bottom, top = panel.get_ylim()
    for place, test in enumerate(tests):
        median, low, high = test.lap_s
        panel.plot([place - 0.25, place + 0.25], [median, median], color="black")
        if low and high and np.isfinite(median):
            panel.plot([place, place], [low, min(high, top)], color="black", linewidth=1)
    panel.set(xlim=(-0.6, len(arms) - 0.4), ylim=(bottom, top))
    shares = [f"{test.lapped}/{len(own)}" for test, (_, own) in zip(tests, arms, strict=True)]
    panel.set_xticks(range(len(arms)), shares, rotation=90 if len(arms) > 6 else 0)
    for label, (at, _) in zip(panel.get_xticklabels(), arms, strict=True):
        label.set(color=_line_style(at)["color"], weight="bold")
    if not any(test.lapped for test in tests):
        panel.set_yticks([])

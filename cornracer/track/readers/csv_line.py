"""The reader of CSV: a centre line with or without widths, a road's two edges, or cones."""

from pathlib import Path

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.base.text_files import read_text
from cornracer.track.line import Array, cross
from cornracer.track.readers.columns import SIDE_PAIRS, find_columns, is_header, position_roles
from cornracer.track.readers.cone_kinds import cone_kinds
from cornracer.track.readers.edges import middle_of_rows
from cornracer.track.readers.geographic import from_recordings, projected
from cornracer.track.readers.gps import GPS_NOISE_M, ONE_LAP_NOTE, one_lap
from cornracer.track.readers.lines import from_metres
from cornracer.track.readers.reading import Reading, ReadOptions
from cornracer.track.readers.row_order import driving_order
from cornracer.track.readers.strays import refuse_strays
from cornracer.track.readers.table import parse_table

MAX_CSV_BYTES = 100_000_000
SMALLEST_LOG_M = 200.0  # across; on a model track, other stretches lie within GPS error
WIDTH_SPIKE = 4.0  # times the width in the rows before and after; more is a typing error


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track in a table with columns parted by commas, semicolons, tabs or spaces."""
    table = parse_table(read_text(path, MAX_CSV_BYTES), is_header)
    columns = find_columns(table)
    roles = position_roles(set(columns.by_role))
    given = [np.column_stack([columns.by_role[role] for role in pair]) for pair in roles]
    in_degrees = roles[0][0].endswith("lon")
    lines = projected(given) if in_degrees else given
    line_numbers = [number for number, _ in table.rows]
    if len(lines) == 1 and (kinds := cone_kinds(table, columns)) is not None:
        from cornracer.track.readers.cones import from_cones  # SciPy is slow to import

        return from_cones(lines[0], kinds, line_numbers, path.stem, options)

    order, notes = driving_order(lines[0], columns.counters, GPS_NOISE_M if in_degrees else 0.0)
    lines, line_numbers = [line[order] for line in lines], [line_numbers[row] for row in order]
    if len(lines) == 2 or not in_degrees:  # a GPS glitch is nobody's mistake, and is left out
        for line in lines:
            refuse_strays(line, line_numbers, "Line")
    if len(lines) == 2:
        centre, half_widths = middle_of_rows(*lines)
        reading = from_metres(centre, path.stem, options, half_widths)
    else:
        sides = _sides({role: column[order] for role, column in columns.by_role.items()}, lines[0])
        if sides is not None:
            _refuse_width_spikes(sides.sum(axis=1), line_numbers)
        if in_degrees:
            reading = from_recordings([given[0][order]], path.stem, options, sides)
        else:
            reading = _one_lap_in_metres(lines[0], path.stem, options, sides)
    return reading.with_notes(*columns.notes, *notes)


def _one_lap_in_metres(
    line: Array, name: str, options: ReadOptions, sides: Array | None
) -> Reading:
    """Return the track along `line` (n, 2), or along one lap if it is a log of several.

    Logged laps cross each other, and a spiral that somebody designed does not.
    """
    if np.ptp(line, axis=0).max() > SMALLEST_LOG_M and not shapely.LineString(line).is_simple:
        rows, lap = one_lap(line)
        if len(lap) < len(line):
            reading = from_metres(lap, name, options, None if sides is None else sides[rows])
            return reading.with_notes(ONE_LAP_NOTE)
    return from_metres(line, name, options, sides)


def _sides(columns: dict[str, Array], line: Array) -> Array | None:
    """Return the metres to the right and left wall, shape (n, 2), or None if no column says."""
    for one, other in SIDE_PAIRS:
        if one in columns and other in columns:
            if min(columns[one].max(), columns[other].max()) < 0:
                raise CornRacerError("One side's widths are negative. Give both as distances.")
            sides = np.column_stack([columns[one], columns[other]])
            is_anticlockwise = cross(line - line[0], np.roll(line, -1, axis=0) - line[0]).sum() > 0
            return sides[:, ::-1] if one == "inner" and is_anticlockwise else sides
        if one in columns or other in columns:
            raise CornRacerError(f"It has a width for one side only. Name both, {one} and {other}.")
    return np.column_stack([columns["width"] / 2] * 2) if "width" in columns else None


def _refuse_width_spikes(widths: Array, line_numbers: list[int]) -> None:
    beside = np.pad(widths, 1, "reflect")
    beside = np.maximum(beside[:-2], beside[2:])
    for row in np.flatnonzero((widths > WIDTH_SPIKE * beside) & (beside > 0))[:1]:
        raise CornRacerError(
            f"Line {line_numbers[row]} makes the road {widths[row]:g} m wide, where the lines "
            f"before and after it have at most {beside[row]:g} m. Correct or remove it."
        )

"""The garage's list of runs, and their trash folder."""

from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path

from cornracer.app.core import library
from cornracer.app.core.host import Host
from cornracer.app.features.garage.rows import Row, RowButton, Undo, damaged_row
from cornracer.app.features.garage.settings_text import describe_run
from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming, is_file, numbered
from cornracer.evolve.checkpoint import SUFFIX, read_checkpoint, saved_runs
from cornracer.store.home import SHARED_RUNS


def run_rows(host: Host) -> list[Row]:
    """Return a row for each saved run. Call it on a thread: new checkpoints are read whole."""
    try:
        paths = saved_runs(host.home)
    except CornRacerError as error:
        logs = host.home.logs
        return [damaged_row(logs, "The logs folder", library.cause(error, logs))]
    rows = [_summary(path, library.version_of(path)) for path in paths]
    own = [row if row.damaged else row._replace(buttons=[_resume(host, row.path)]) for row in rows]
    return own + _shared_rows(host)


def deleted_run_rows(host: Host) -> list[Row]:
    """Return a row for each run in the trash."""
    logs = host.home.logs
    return [
        Row(path, path.name.removesuffix(SUFFIX), kind, move=partial(_move_run, path, folder))
        for kind, folder in (("Run", logs), ("Shared run", logs / SHARED_RUNS))
        for path in folder.glob(f"trash/*{SUFFIX}")
    ]


def _shared_rows(host: Host) -> list[Row]:
    """Return a row for each run that came in a shared file, named after its autopilot."""
    pilots = {e.item.run: e.item for e in library.autopilot_entries(host.home) if e.item}
    rows = []
    for path in (host.home.logs / SHARED_RUNS).glob(f"*{SUFFIX}"):
        row = _summary(path, library.version_of(path))
        if pilot := pilots.get(f"{SHARED_RUNS}/{row.name}"):
            row = row._replace(name=pilot.name, lap_s=pilot.lap_s)
        if not row.damaged:
            detail = f"Shared with you · {row.detail}"
            row = row._replace(detail=detail, buttons=[_repeat(host, path)])
        rows.append(row)
    return rows


@lru_cache(maxsize=library.MOST_CACHED_FILES)
def _summary(path: Path, version: object) -> Row:
    delete = partial(_move_run, path, path.parent / "trash")
    try:
        with errors_naming(path):
            saved, changed = read_checkpoint(path), path.stat().st_mtime
    except CornRacerError as error:
        return damaged_row(path, path.name, library.cause(error, path), delete)
    is_shared = path.parent.name == SHARED_RUNS
    generations = len(saved.history) or is_shared * (saved.generations_wanted or 0)
    return Row(
        path,
        saved.name,
        describe_run(saved.origin, saved.settings, generations),
        move=delete,
        track=", ".join(track.name for track in saved.tracks),
        lap_s=saved.history[-1].lap_s if saved.history else None,
        date=f"{datetime.fromtimestamp(changed):%Y-%m-%d %H:%M:%S}",
    )


def _resume(host: Host, checkpoint: Path) -> RowButton:
    action = partial(_watch, host, "resume", checkpoint)
    return RowButton("Resume", "play", "Carry on as if it had never stopped", action)


def _repeat(host: Host, checkpoint: Path) -> RowButton:
    tip = "Evolve it again from the start, with the sender's settings and seed"
    return RowButton("Repeat", "restart", tip, partial(_watch, host, "repeat", checkpoint))


def _watch(host: Host, how: str, checkpoint: Path) -> None:
    """Open the Evolve screen on the run that `Run.resume` or `Run.repeat` gives."""

    def open_run() -> object:
        from cornracer.evolve.run import Run

        return getattr(Run, how)(checkpoint, home=host.home)

    host.open("evolve", open_run=open_run)


def _move_run(checkpoint: Path, folder: Path) -> Undo:
    """Move a run's checkpoint and log, under a name that is free there, unless it is running."""
    from cornracer.evolve.run_files import lock_run, log_beside

    lock = lock_run(checkpoint)
    try:
        with errors_naming(checkpoint):
            folder.mkdir(exist_ok=True)
            paths = (folder / (n + SUFFIX) for n in numbered(checkpoint.name.removesuffix(SUFFIX)))
            target = next(p for p in paths if not (p.exists() or log_beside(p).exists()))
            checkpoint.rename(target)
            if is_file(log_beside(checkpoint)):
                log_beside(checkpoint).rename(log_beside(target))
    finally:
        lock.release()
    return partial(_move_run, target, checkpoint.parent)

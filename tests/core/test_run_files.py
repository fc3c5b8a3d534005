"""A run replaces only its own unchanged file, with a better champion, and says how to repeat it."""

import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from shapes import ring

from cornracer import api
from cornracer.cli import main

SMALL = {"seed": 4, "population": 24, "workers": 1}


def evolve(generations, track=None, **settings):
    return api.evolve(track or ring(), generations=generations, **SMALL | settings)


def resume(run, generations):
    return api.Run.resume(run.files.checkpoint, generations=generations, workers=1).finish()


def saved_genes(run):
    return api.load_autopilot(run.files.autopilot).genes


def own_files(home):
    return sorted(home.autopilots.folder.glob("*.json"))


@pytest.mark.parametrize("name", ["a-keep.json", "z-keep.json"])
def test_a_resume_updates_the_original_and_leaves_a_copy(name):
    first = evolve(1)
    copy = Path(shutil.copy(first.files.autopilot, first.files.autopilot.with_name(name)))
    before = copy.read_bytes()
    resumed = resume(first, 8)
    assert copy.read_bytes() == before
    assert resumed.files.autopilot == first.files.autopilot
    assert saved_genes(resumed) == evolve(8).champion.genes != first.champion.genes


@pytest.mark.parametrize("generations", [1, 8])
@pytest.mark.parametrize("edit", [{"genes": [0.5] * 20}, {"note": "mine"}, {"created": "May"}, {}])
def test_a_resume_keeps_a_hand_edit(edit, generations):
    first = evolve(1)
    path = first.files.autopilot
    path.write_text(edited := json.dumps(json.loads(path.read_text()) | edit))
    resumed = resume(first, generations)
    assert path.read_text() == edited
    assert saved_genes(resumed) == evolve(generations).champion.genes


def test_a_hand_edit_during_a_run_is_kept():
    with api.Run.start([ring()], api.Settings(seed=4, population=24), generations=8) as run:
        run.step()
        (path := run.files.autopilot).write_text(edited := path.read_text() + "\n")
        run.finish()
    assert path.read_text() == edited
    assert saved_genes(run) == evolve(8).champion.genes


@pytest.fixture
def rewound():
    """A run of 8 generations whose checkpoint has 1, as a kill or a restored backup leaves it."""
    first = evolve(1)
    older = first.files.checkpoint.read_bytes()
    later = resume(first, 8)
    later.files.checkpoint.write_bytes(older)
    return later


def test_an_older_checkpoint_never_replaces_a_better_champion(rewound):
    better = rewound.files.autopilot.read_bytes()
    brief = resume(rewound, 2)
    assert rewound.files.autopilot.read_bytes() == better
    assert saved_genes(brief) == evolve(2).champion.genes != rewound.champion.genes


def test_an_older_checkpoint_that_catches_up_keeps_to_one_file(rewound, home):
    resumed = resume(rewound, 30)
    assert own_files(home) == [rewound.files.autopilot]
    assert saved_genes(resumed) == evolve(30).champion.genes != rewound.champion.genes


def test_a_run_without_a_receipt_resumes_and_replaces_nothing(home):
    first = evolve(1)
    next(home.logs.glob(".*.receipt")).unlink()  # version 1.2.0 wrote none
    shutil.copy(first.files.autopilot, first.files.autopilot.with_name("a-keep.json"))
    before = {path: path.read_bytes() for path in own_files(home)}
    assert resume(first, 1).files.autopilot == first.files.autopilot
    assert saved_genes(resume(first, 8)) == evolve(8).champion.genes
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("stub", ["gen", "generation    1", "generation    3  best "])
def test_a_log_line_that_was_cut_short_is_dropped(stub):
    first = evolve(2)
    first.files.log.write_text((whole := first.files.log.read_text()) + stub)
    assert resume(first, 2).files.log.read_text() == whole


def test_a_new_run_never_takes_the_name_of_one_whose_checkpoint_was_deleted():
    runs = [(run := evolve(1)).files.checkpoint.unlink() or run for _ in range(3)]
    assert len({run.files.autopilot for run in runs}) == len({run.files.log for run in runs}) == 3


def test_a_resume_keeps_notes_in_the_log():
    first = evolve(2)
    log = first.files.log
    log.write_text(f"For Monday\n{log.read_text()}It crashes at the hairpin.")
    text = resume(first, 4).files.log.read_text()
    assert text.startswith("For Monday\n") and "\nIt crashes at the hairpin.\n" in text
    assert re.findall(r"\ngeneration +(\d)", text) == list("1234")
    assert logged_command(first)[-2:] == ["--generations", "4"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_replaced_files_keep_their_permissions():
    first = evolve(1)
    paths = first.files.autopilot, first.files.checkpoint, first.files.log
    for path in paths:
        path.chmod(0o600)
    resume(first, 8)
    assert [path.stat().st_mode & 0o777 for path in paths] == [0o600] * 3


@pytest.mark.parametrize("refusals", [1, 10**6])
def test_a_refused_replace_ends_no_run_and_loses_nothing(refusals, monkeypatch, home):
    first, allowed, refused = evolve(1), os.replace, []

    def held_by_a_scanner(source, target):
        if len(refused) < refusals:
            refused.append(target)
            raise PermissionError(13, "Access is denied")
        allowed(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", held_by_a_scanner)
        run = resume(first, 8)
    assert refused and len(own_files(home)) == 1 + (refusals > 1)
    assert saved_genes(run) == evolve(8).champion.genes
    assert len(resume(run, 1).history) == run.files.log.read_text().count("\ngeneration") == 8


def test_a_log_that_an_editor_holds_gets_its_lines_later(monkeypatch):
    allowed = Path.open

    def held(path, *mode, **options):
        if path.suffix == ".log":
            raise PermissionError(13, "The file is being used by another process")
        return allowed(path, *mode, **options)

    run = api.Run.start([ring()], api.Settings(seed=4, population=24), workers=1)
    with run, monkeypatch.context() as patch:
        patch.setattr(Path, "open", held)
        run.step(), run.step()
    assert re.findall(r"\ngeneration +(\d)", run.files.log.read_text()) == ["1", "2"]
    assert logged_command(run)[-1] == "2"


def logged_command(run):
    """Split at spaces, as every shell does with a command that has no quotes."""
    command = re.search("# Repeat it: (.*)", run.files.log.read_text("utf-8"))[1]
    assert re.fullmatch(r"[\w. -]+", command)
    return command.split()


def repeated(words, capsys):
    assert main([*words[1:], "--workers", "1", "--json"]) == 0
    fields = json.loads(capsys.readouterr().out)
    return fields["generations"], api.load_autopilot(fields["autopilot"]).genes


@pytest.mark.parametrize("ending", ["limit", "seconds", "closed", "resumed"])
def test_the_log_s_command_has_the_generations_that_were_run(ending, capsys):
    if ending == "closed":
        settings = api.Settings(seed=4, population=24)
        with api.Run.start([api.load_track("oval")], settings, workers=1) as run:
            run.step(), run.step(settle=False)
    else:
        run = evolve(None, "oval", seconds=0.05) if ending == "seconds" else evolve(3, "oval")
        run = resume(run, 11) if ending == "resumed" else run
    assert logged_command(run)[:3] == ["cornracer", "evolve", "oval"]
    assert repeated(logged_command(run), capsys) == (len(run.history), run.champion.genes)


@pytest.mark.parametrize("name", ["-rf", 'Bob\'s 100% "track" & $x', "oval"])
def test_a_drawing_s_run_repeats_on_another_machine(name, capsys, monkeypatch, tmp_path):
    origin = evolve(1).champion
    run = evolve(4, replace(ring(), name=name), origin=origin, generated=1)
    (elsewhere := tmp_path / "other" / "logs").mkdir(parents=True)
    shutil.copy(run.files.checkpoint, elsewhere)
    monkeypatch.setenv("CORNRACER_HOME", str(elsewhere.parent))
    assert repeated(logged_command(run), capsys) == (4, run.champion.genes)
    assert repeated(run.champion.command.split(), capsys)[1] == run.champion.genes


def test_a_run_from_shipped_files_is_repeated_without_its_checkpoint(capsys):
    run = evolve(2, "oval", origin="rookie", pilot="net")
    run.files.checkpoint.unlink()
    assert repeated(logged_command(run), capsys) == (2, run.champion.genes)


def test_a_run_that_never_laps_says_where_the_road_is_too_narrow(capsys):
    road = api.track_from_line([(0, 0), (200, 0)])
    widths = np.where(abs(road.centre[:, 0] - 100) < 25, 1.0, road.widths)
    path = api.save_track(replace(road, widths=widths), "funnel")
    words = f"evolve {path} --headless --seed 1 --population 24 --generations 5 --workers 1"
    assert main(words.split()) == 0
    x = re.search(r"stuck at \((.*?),.* m along funnel.* too narrow", capsys.readouterr().out)[1]
    assert 60 < float(x) < 100


def test_a_wide_road_is_not_blamed_and_a_run_that_laps_is_not_stuck():
    stuck = evolve(1, "hairpins", population=4).stuck()
    assert stuck.too_narrow_at is None and "narrow" not in stuck.message
    assert evolve(8).stuck() is None


def test_resuming_a_run_from_a_shipped_autopilot_saves_no_second_file(home):
    run = api.evolve("oval", origin="rookie", seed=3, population=8, generations=2)
    api.Run.resume("last").finish()
    assert list(home.autopilots.folder.glob("*.json")) == [run.files.autopilot]

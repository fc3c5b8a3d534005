import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from shapes import ring

from cornracer import api

AWKWARD = [
    "../up",
    "a/b",
    "a\\b",
    "CON",
    "nul.txt",
    "<b>x</b>",
    '"q"',
    "🌽",
    "🏁",
    "x" * 300,
    "🌽" * 80,
    "com¹",
    ".",
    "oval",
]


def test_any_name_is_kept_as_text_inside_the_folder_and_found_again(home):
    for radius, name in enumerate(AWKWARD, 60):
        path, saved_as = home.tracks.add(ring(radius), name)
        assert path.parent == home.tracks.folder
        assert path.stem.replace("-", "").isalnum()
        assert path.stem not in ("con", "nul", "com¹")
        assert saved_as == ("oval-2" if name == "oval" else name[:80])
        assert home.tracks.load(saved_as).fingerprint == ring(radius).fingerprint
        assert home.tracks.find(path.stem) == path


def test_a_file_that_was_copied_in_is_found_by_its_name(home):
    path = api.save_track(ring()).rename(home.tracks.folder / "Ring (copy).json")
    assert home.tracks.find("Ring (copy)") == path


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_broken_link_hides_no_run(home):
    path = api.evolve(ring(30), seed=1, population=8, generations=1).files.checkpoint
    (home.logs / "gone.run.json").symlink_to("nowhere")
    assert api.Run.resume("last").finish().files.checkpoint == path


def test_saving_never_replaces_another_even_at_the_same_moment(home):
    tracks = [ring(radius) for radius in range(60, 72)]
    with ThreadPoolExecutor(6) as pool:
        paths = list(pool.map(lambda track: api.save_track(track, "Same"), tracks))
    assert [home.tracks.read(p).fingerprint for p in paths] == [t.fingerprint for t in tracks]


def test_the_longest_name_can_be_saved_twice(home):
    names = [home.tracks.add(ring(radius), "y" * 80)[1] for radius in (60, 70)]
    assert home.tracks.load(names[1]).fingerprint == ring(70).fingerprint


def test_a_deleted_autopilot_comes_back_and_a_shipped_one_cannot_go(home):
    rookie = api.load_autopilot("rookie")
    path, _ = home.autopilots.rename(home.autopilots.add(rookie, "mine")[0], "Yours")
    trashed = home.autopilots.delete(path)
    assert not list(home.autopilots.folder.glob("*.json"))
    home.autopilots.restore(trashed)
    assert api.load_autopilot("yours").genes == rookie.genes
    with pytest.raises(api.CornRacerError, match="ships"):
        home.autopilots.delete(home.autopilots.find("rookie"))


def test_one_bad_file_does_not_hide_the_others(home):
    api.save_track(ring(), "good")
    (home.tracks.folder / "bad.json").write_text('{"format": 1, "na')
    entries = {entry.path.stem: entry for entry in home.tracks.entries()}
    assert entries["good"].item.closed
    assert "bad.json: This is damaged" in entries["bad"].problem


def test_a_newer_file_says_to_upgrade(tmp_path):
    (tmp_path / "new.json").write_text('{"format": 99}')
    with pytest.raises(api.CornRacerError, match=r"new\.json: A newer Corn Racer"):
        api.load_autopilot(tmp_path / "new.json")


def damaged(value, draw):
    """With one value somewhere inside replaced by something that does not belong."""
    if isinstance(value, dict | list) and value and draw.random() < 0.85:
        key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = damaged(value[key], draw)
        return value
    return draw.choice([None, -1, 0, 3, 1e30, 10**30, "", "AAAA", [], [1.0], {}, True])


@pytest.mark.parametrize("kind", ["track", "autopilot", "tournament", "cma"])
def test_a_damaged_file_works_or_gets_a_message(kind, tmp_path):
    search = kind if kind == "cma" else "tournament"
    run = api.evolve(ring(30), seed=1, population=8, generations=2, search=search)
    source, use = {
        "track": (api.save_track(ring(30)), lambda path: api.replay("rookie", path)),
        "autopilot": (run.files.autopilot, lambda path: api.replay(path, ring(30))),
    }.get(kind, (run.files.checkpoint, lambda path: api.Run.resume(path, generations=3).finish()))
    draw, path, refused = random.Random(0), tmp_path / "damaged.json", 0
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 80))):
        path.write_text(json.dumps(damaged(json.loads(source.read_text()), draw)))
        try:
            use(path)
        except api.CornRacerError:
            refused += 1
    assert refused > 20


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_folder_that_cannot_be_listed_is_not_taken_for_an_empty_one(home):
    home.folder.mkdir(parents=True, exist_ok=True)
    home.tracks.folder.symlink_to(home.tracks.folder)  # refuses even an administrator
    *presets, folder = home.tracks.entries()
    assert [entry.item.name for entry in presets] == ["oval", "clover", "hairpins", "grand-prix"]
    assert folder.problem.startswith(f"{home.tracks.folder}: Too many levels")
    with pytest.raises(api.CornRacerError, match="tracks cannot be read"):
        home.tracks.find("barn")


def test_a_name_keeps_the_invisible_joiners_that_spell_it(home):
    name = "می\u200cرود 👩\u200d🌾"
    assert home.tracks.load(home.tracks.add(ring(), name)[1]).name == name

"""Real trouble with disks, streams, names and the compile cache, through whole processes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from shapes import ring

from cornracer import api
from cornracer.cli import main
from cornracer.evolve.checkpoint import read_checkpoint

resource = pytest.importorskip("resource", reason="needs POSIX")

ROOT = Path(__file__).parents[2]
EVOLVE = ["evolve", "oval", "--headless", "--seed", "1", "--population", "8", "--workers", "1"]
SQUARE = "0,0\n100,0\n100,100\n0,100\n"


def python(*words, room=None, **options):
    """With `room`, no file can grow past that many bytes: the disk is as good as full."""

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    options.setdefault("preexec_fn", None if room is None else fill_disk)
    return subprocess.run([sys.executable, "-B", *map(str, words)], cwd=ROOT, text=True, **options)


@pytest.mark.parametrize(
    "words",
    ["export ace -o", "replay ace oval --headless --telemetry", "track info oval --png"],
    ids=lambda words: words.split()[-1],
)
def test_a_full_disk_leaves_an_earlier_output_whole(words, tmp_path):
    path = tmp_path / "out" / "file"
    assert main([*words.split(), str(path)]) == 0
    before = path.read_bytes()
    failed = python("main.py", *words.split(), path, room=1000)
    assert (failed.returncode, failed.stderr) == (2, f"cornracer: {path}: File too large.\n")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


@pytest.mark.parametrize(("room", "generations"), [(9000, 20), (9000, 60)], ids=["run", "log"])
def test_a_run_that_fills_the_disk_resumes_to_the_unbroken_champion(room, generations, home):
    failed = python("main.py", *EVOLVE, "--generations", generations, room=room)
    assert failed.returncode == 2 and f"cornracer: {home.logs}" in failed.stderr
    resumed = api.Run.resume(workers=1).finish()
    whole = api.evolve("oval", seed=1, population=8, generations=generations, workers=1)
    assert resumed.champion.genes == whole.champion.genes
    assert resumed.files.log.read_text().count("\ngeneration") == generations


def test_a_result_that_cannot_be_printed_gets_a_message(tmp_path):
    with (tmp_path / "out").open("w") as out:
        failed = python("main.py", "track", "info", "oval", room=10, stdout=out)
    assert failed.returncode == 2
    assert failed.stderr == "cornracer: Standard output: File too large.\n"


def test_a_run_finishes_though_nobody_reads_it(home):
    reader, writer = os.pipe()
    os.close(reader)
    done = python("main.py", *EVOLVE, "--generations", 30, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0
    assert len(read_checkpoint(next(home.logs.glob("*.run.json"))).history) == 30


@pytest.mark.parametrize("stream", [1, 2])
def test_a_closed_stream_changes_nothing_on_the_other(stream, tmp_path):
    (tmp_path / "a.csv").write_text(SQUARE)
    words = "main.py", "replay", "ace", tmp_path / "a.csv", "--headless", "--json"
    done = python(*words, preexec_fn=lambda: os.close(stream))
    assert done.returncode == 0
    assert "gives no width" in done.stderr if stream == 1 else "laps" in json.loads(done.stdout)


def test_a_drawing_goes_through_a_pipe_and_does_not_replace_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["tail", "-c", "8", pipe], stdout=subprocess.PIPE) as reader:
        status, is_pipe = main(["track", "info", "oval", "--png", str(pipe)]), pipe.is_fifo()
        if status or not is_pipe:
            reader.kill()
        assert reader.stdout.read().startswith(b"IEND") and is_pipe


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_utf_8_can_be_evolved_on(tmp_path, home):
    (path := tmp_path / os.fsdecode(b"N\xfcrburg.csv")).write_text(SQUARE)
    assert main(["evolve", str(path), *EVOLVE[2:], "--generations", "1"]) == 0
    assert home.autopilots.entries()[-1].item.track == "N?rburg"


def test_a_copy_that_read_a_run_before_another_carried_it_on_cannot_rewind_it(home):
    path = api.evolve(ring(30), seed=1, population=8, generations=2).files.checkpoint
    stale = read_checkpoint(path)
    api.Run.resume(path, generations=6).finish()
    with pytest.raises(api.CornRacerError, match="Another copy"):
        api.Run(stale, home, 1, path)
    with api.Run.resume(path) as run:
        assert len(run.history) == 6
        with pytest.raises(api.CornRacerError, match="going on in another"):
            api.Run.resume(path)


KERNEL = """
from cornracer.sim.jit import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), len(double.stats.cache_hits))
"""


def test_a_full_damaged_or_blocked_compile_cache_costs_only_a_compilation(tmp_path):
    (script := tmp_path / "double.py").write_text(KERNEL)
    cache = tmp_path / "cache"
    places = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache, "PYTHONPATH": ROOT}

    def answer_and_hits(room=None):
        return python(script, room=room, env={**os.environ, **places}).stdout

    assert [answer_and_hits(room=100), answer_and_hits()] == ["42 0\n"] * 2
    code, index = (next(cache.rglob(pattern)) for pattern in ("*.nbc", "*.nbi"))
    whole = code.read_bytes()
    code.write_bytes(whole[:200] + bytes(600) + whole[800:])
    assert answer_and_hits() == "42 0\n"
    index.write_bytes(index.read_bytes()[:40])
    assert [answer_and_hits(), answer_and_hits()] == ["42 0\n", "42 1\n"]
    shutil.rmtree(cache)
    for blocked in (cache, tmp_path / "__pycache__"):
        blocked.touch()
    assert answer_and_hits() == "42 0\n"

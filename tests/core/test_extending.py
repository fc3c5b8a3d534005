"""The examples of docs/extending.md, pasted into a copy of the program."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
OPEN_THE_SCREEN = """
from harness import Window
from cornracer.store.home import Home
window = Window(Home())
window.press("o")
print(type(window.screen).__name__)
"""


def blocks(heading):
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    return re.findall(r"(?s)```\w+\n(.*?)```", page.split(f"## {heading}\n")[1].split("\n## ")[0])


def test_every_example_works_where_the_page_says_to_put_it(tmp_path):
    for folder in ("cornracer", "tracks", "evolved"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.pyc"))

    def write(name, text):
        (path := tmp_path / "cornracer" / name).parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")

    def change(name, pattern, template):
        text = (tmp_path / "cornracer" / name).read_text("utf-8")
        write(name, re.sub(pattern, lambda m: template.replace("@@", m[0]), text, count=1))

    term, term_line, fitness_line = blocks("Add a fitness")
    screen, route = blocks("Add a screen")
    reader, format_line = blocks("Add a file format")
    write("model/cars/kart.yaml", *blocks("Add a car"))
    change("evolve/fitness/terms.py", r"TERMS: .*\n", f"{term}\n\n@@{term_line}")
    change("evolve/fitness/table.py", r"FITNESSES: .*\n", f"@@{fitness_line}")
    change("evolve/operators/table.py", r"SELECT: .*\n", "@@" + blocks("Add an operator")[0])
    write("model/laws/cautious.py", *blocks("Add a control law"))
    change("model/laws/__init__.py", r"import classic", "@@, cautious")
    change("model/laws/__init__.py", r"net\.LAW", "@@, cautious.LAW")
    write("app/features/overview/__init__.py", "")
    write("app/features/overview/screen.py", screen)
    change("app/routes.py", r"    Route\(", f"{route}@@")
    write("track/readers/points.py", reader)
    change("track/readers/__init__.py", r"FORMATS = \(\n", f"@@{format_line}")
    (tmp_path / "a.points").write_text("[[0, 0], [300, 0], [300, 150], [0, 150], [0, 0]]")

    def python(*words):
        paths = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT / "tests")])}
        how = {"cwd": tmp_path, "env": os.environ | paths, "stdout": subprocess.PIPE}
        return subprocess.run([sys.executable, *words], check=True, text=True, **how).stdout

    new = "a.points --car kart --fitness careful --select worst --pilot cautious"
    words = f"-m cornracer evolve {new} --headless --json --seed 1 --generations 8"
    run = json.loads(python(*words.split()))
    champion = json.loads(Path(run["autopilot"]).read_text())
    assert run["lap_s"] and (champion["vehicle"]["m"], len(champion["genes"])) == (160, 21)
    assert "1 * wide-berth" in Path(run["log"]).read_text()
    assert python("-c", OPEN_THE_SCREEN).split()[-1] == "OverviewScreen"

import ast
import dataclasses
import json
import subprocess
import sys
from xml.etree import ElementTree

import msgspec
import pytest
import yaml

from cornracer import api
from cornracer.cli import main
from cornracer.export.ros_controller import Settings


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_package_installs_where_ros_looks(tmp_path, capsys):
    folder = tmp_path / "src" / "My Driver"
    assert main(["export", "ace-f1tenth", "--ros", str(folder), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["package"] == "my_driver"
    manifest = ElementTree.parse(folder / "package.xml")
    assert manifest.findtext("name") == "my_driver"
    assert manifest.findtext("export/build_type") == "ament_python"

    show = "import sys, types; sys.modules['setuptools'] = types.SimpleNamespace("
    show += "setup=lambda **given: print(given)); import setup"
    given = ast.literal_eval(
        subprocess.check_output([sys.executable, "-c", show], cwd=folder, text=True)
    )
    installed = {
        f"{to}/{p.rpartition('/')[2]}": p for to, paths in given["data_files"] for p in paths
    }
    assert all((folder / path).is_file() for path in installed.values())
    assert "share/ament_index/resource_index/packages/my_driver" in installed
    assert "share/my_driver/config/params.yaml" in installed
    assert given["entry_points"] == {"console_scripts": ["driver = my_driver.ros_node:main"]}
    assert "install_scripts=$base/lib/my_driver" in (folder / "setup.cfg").read_text()


def test_every_import_is_declared_and_the_code_parses_on_python_3_8(tmp_path):
    folder = api.export_ros("ace-f1tenth", tmp_path / "car").folder
    declared = {tag.text for tag in ElementTree.parse(folder / "package.xml").iter("exec_depend")}
    imported = set()
    for path in folder.glob("*/*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 8))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    needed = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    assert needed == {name.removeprefix("python3-") for name in declared}


def test_the_parameter_file_holds_the_nodes_defaults(tmp_path):
    folder = api.export_ros("ace-f1tenth", tmp_path / "car").folder
    listed = yaml.safe_load((folder / "config/params.yaml").read_text())["/**"]["ros__parameters"]
    assert listed == dataclasses.asdict(Settings())
    assert listed["max_speed"] <= 1.5


def test_a_name_stays_text(tmp_path):
    name = '</a>&"""\'\n#: {x} @package@ \\ 玉米'
    ace = api.load_autopilot("ace-f1tenth")
    plain = api.export_ros(ace, tmp_path / "a/car").folder
    odd = api.export_ros(msgspec.structs.replace(ace, name=name), tmp_path / "b/car").folder
    for path in ("package.xml", "setup.py", "config/params.yaml", "launch/driver.launch.py"):
        assert (odd / path).read_bytes() == (plain / path).read_bytes()
    exec((odd / "car/driver.py").read_text("ascii"), namespace := {})
    assert namespace["AUTOPILOT"]["name"] == name


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("2fast", "cornracer_2fast"),
        ("rclpy", "cornracer_rclpy"),
        ("玉米", "driver"),
        ("a--B", "a_b"),
    ],
)
def test_any_folder_gives_a_usable_package_name(tmp_path, folder, name):
    assert api.export_ros("ace-f1tenth", tmp_path / folder).name == name


def test_another_autopilot_replaces_the_driver_and_keeps_edits(tmp_path):
    folder = api.export_ros("ace-f1tenth", tmp_path / "car").folder
    (folder / "config/params.yaml").write_text("mine")
    (folder / "notes.txt").write_text("mine")
    for name in ("rookie", "ace"):
        assert api.export_ros(name, folder).kept == ["config/params.yaml"]
        assert (folder / "car/driver.py").read_text() == api.driver_source(name)
    assert (
        (folder / "config/params.yaml").read_text() == (folder / "notes.txt").read_text() == "mine"
    )


def test_an_edited_driver_is_never_replaced(tmp_path, capsys):
    folder = api.export_ros("ace-f1tenth", tmp_path / "car").folder
    (folder / "car/driver.py").write_text("mine")
    before = contents(folder)
    assert main(["export", "ace", "--ros", str(folder)]) == 2
    assert "your changes to car/driver.py" in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (".", "holds other files"),
        ("mine.txt", "mine.txt"),
        ("renamed", "another name"),
        ("damaged", "is damaged"),
    ],
)
def test_a_folder_that_is_not_the_packages_own_is_left_alone(tmp_path, target, message):
    (tmp_path / "mine.txt").write_text("mine")
    api.export_ros("ace", tmp_path / "car").folder.rename(tmp_path / "renamed")
    next(api.export_ros("ace", tmp_path / "damaged").folder.glob(".*.json")).write_text("[")
    before = contents(tmp_path)
    with pytest.raises(api.CornRacerError, match=message):
        api.export_ros("ace", tmp_path / target)
    assert contents(tmp_path) == before

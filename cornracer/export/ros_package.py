"""Writes an autopilot as a ROS 2 package, and keeps whatever the user has edited in it.

Only `driver.py` depends on the autopilot. Its name therefore never meets XML or YAML, and another
autopilot can be exported into a package whose parameters have been edited.
"""

import hashlib
import keyword
import re
import sys
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import msgspec

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming, write_atomically
from cornracer.export.source import driver_source
from cornracer.model.autopilot import Autopilot

CHECKSUMS = ".cornracer-checksums.json"  # of the files as exported, to tell which were edited
_TEMPLATES = (
    *("package.xml", "setup.py", "setup.cfg"),
    *("launch/driver.launch.py", "config/params.yaml"),
)
# A package of one of these names would hide a module, or a folder of its own, that it needs.
_TAKEN_NAMES = {
    *sys.stdlib_module_names,
    *keyword.kwlist,
    *("ackermann_msgs", "ament_index_python", "launch", "launch_ros", "nav_msgs", "numpy"),
    *("rcl_interfaces", "rclpy", "sensor_msgs", "std_msgs", "setuptools", "yaml"),
    *("config", "setup", "test", "cornracer"),
}


class RosPackage(NamedTuple):
    """A package that has been written."""

    name: str  # as `ros2 launch` wants it
    folder: Path
    kept: list[str]  # the files that the user had edited, which were left alone


def write_ros_package(autopilot: Autopilot, folder: Path) -> RosPackage:
    """Write an `ament_python` package into a new or empty folder, or update an earlier export.

    If that would replace a file that the user has edited, nothing at all is written.
    """
    with errors_naming(folder):
        name = package_name(folder.resolve().name)
        files, earlier = _package_files(autopilot, name), _earlier_checksums(folder, name)
        checksums = {path: _checksum(data) for path, data in files.items()}
        found = {p: _checksum((folder / p).read_bytes()) for p in files if (folder / p).exists()}
        edited = [path for path in found if found[path] not in (checksums[path], earlier.get(path))]
        if outdated := [path for path in edited if checksums[path] != earlier.get(path)]:
            raise CornRacerError(
                f"This export would replace your changes to {', '.join(outdated)}, so nothing was "
                "written. Move what you changed away, or choose another folder."
            )
        changed = {p: files[p] for p in files if p not in edited and found.get(p) != checksums[p]}
        for path, data in {**changed, CHECKSUMS: msgspec.json.encode(checksums)}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / path, data)
    return RosPackage(name, folder, edited)


def package_name(folder_name: str) -> str:
    """Return the nearest name to a folder's that suits both ROS and Python."""
    name = "_".join(re.findall("[a-z0-9]+", folder_name.lower())) or "driver"
    return name if re.match("[a-z].", name) and name not in _TAKEN_NAMES else f"cornracer_{name}"


def _package_files(autopilot: Autopilot, name: str) -> dict[str, bytes]:
    """Return the contents of each file, by its path in the package."""
    here = resources.files(__package__)
    texts = {f"resource/{name}": "", f"{name}/__init__.py": ""}
    for path in _TEMPLATES:
        template = here / "ros_templates" / f"{Path(path).name}.in"
        texts[path] = template.read_text("utf-8").replace("@package@", name)
    for module in ("ros_controller.py", "ros_node.py"):
        texts[f"{name}/{module}"] = (here / module).read_text("utf-8")
    texts[f"{name}/driver.py"] = driver_source(autopilot)
    return {path: text.encode() for path, text in texts.items()}


def _earlier_checksums(folder: Path, name: str) -> dict[str, str]:
    """Return the checksums of an earlier export, or none if the folder is new or empty."""
    if not (folder / CHECKSUMS).exists():
        # In a workspace's `src`, a package.xml would hide all the other packages from colcon.
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise CornRacerError(
                "This folder holds other files, and the package needs one of its own. "
                f"Name a new one, such as {folder / 'cornracer_driver'}."
            )
        return {}
    try:
        earlier = msgspec.json.decode((folder / CHECKSUMS).read_bytes(), type=dict[str, str])
    except msgspec.DecodeError as error:
        raise CornRacerError(f"Its {CHECKSUMS} is damaged. Choose another folder.") from error
    if f"resource/{name}" not in earlier:
        raise CornRacerError(
            "This package was exported under another name. Rename the folder back, or choose "
            "a new one."
        )
    return earlier


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

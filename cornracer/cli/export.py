"""The `export` command: writes an autopilot as a stand-alone Python driver or a ROS package."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.base.outputs import write_output
from cornracer.cli import options
from cornracer.cli.printing import Report

if TYPE_CHECKING:
    from cornracer.model.autopilot import Autopilot


def add_commands(commands: options.Commands) -> None:
    """Add `export` to the command line."""
    summary = "write an autopilot as a Python driver that needs only numpy, or as a ROS 2 package"
    parser = options.add_command(commands, "export", _export, summary)
    parser.add_argument("autopilot", metavar="AUTOPILOT", help="a name or a file")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("-o", "--output", type=Path, metavar="FILE.py", help="the driver alone")
    target.add_argument("--ros", type=Path, metavar="FOLDER", help="such as ws/src/my_driver")
    options.add_output(parser, window=False)


def _export(args: argparse.Namespace) -> Report:
    from cornracer.export.source import driver_source

    autopilot = options.home_of(args).autopilots.load(args.autopilot)
    if args.ros is not None:
        fields, text = _export_ros(autopilot, args.ros)
    else:
        write_output(args.output, driver_source(autopilot).encode())
        fields, text = {"driver": str(args.output)}, f"Wrote {args.output}"
    if not autopilot.vehicle.real:
        return Report({**fields, "report_card": None}, text)
    from cornracer.evolve.report_card import report_card

    card = report_card(autopilot)
    return Report({**fields, "report_card": card.fields()}, f"{text}\n{card}")


def _export_ros(autopilot: "Autopilot", folder: Path) -> Report:
    from cornracer.export.ros_package import write_ros_package

    package = write_ros_package(autopilot, folder)
    lines = [
        f"Wrote the ROS 2 package {package.name} in {folder}",
        *(f"Kept your edited {path}" for path in package.kept),
        "Check its config/params.yaml, build it with colcon, and start it with:",
        f"  ros2 launch {package.name} driver.launch.py",
    ]
    if not autopilot.vehicle.real:
        lines.append(
            f"The {autopilot.vehicle} car is not marked as real, so the node will not drive "
            "until you set allow_simulated_car."
        )
    fields = {"folder": str(folder), "package": package.name, "kept": package.kept}
    return Report(fields, "\n".join(lines))

"""The exported node, fed messages that have been through ROS's wire format. rclpy is a stand-in."""

import importlib
import itertools
import signal
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from guiding import PLAIN_ACE_F1TENTH, guided_net
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from cornracer import api

STORE = get_typestore(Stores.ROS2_FOXY)
DRIVE, STAMPED = "ackermann_msgs/msg/AckermannDrive", "ackermann_msgs/msg/AckermannDriveStamped"
FIELDS = "steering_angle", "steering_angle_velocity", "speed", "acceleration", "jerk"
STORE.register(get_types_from_msg("\n".join(f"float32 {name}" for name in FIELDS), DRIVE))
STORE.register(get_types_from_msg("std_msgs/Header header\nAckermannDrive drive", STAMPED))

BEAMS = np.linspace(-2.35, 2.35, 1080)
CORRIDOR = np.minimum(np.where(BEAMS > 0, 0.6, 1.4) / abs(np.sin(BEAMS)), 9)
PACKAGES = itertools.count()


def new(kind, *values):
    return STORE.types[kind.replace("/", "/msg/")](*values)


def over_the_wire(message):
    kind = message.__msgtype__
    return STORE.deserialize_cdr(STORE.serialize_cdr(message, kind), kind)


def header(time=0.0):
    return new(
        "std_msgs/Header", new("builtin_interfaces/Time", int(time), int(time % 1 * 1e9)), ""
    )


def scan(time, ranges=CORRIDOR, beams=BEAMS, limits=(0.06, 30)):
    angles = beams[0], beams[-1], beams[1] - beams[0]
    readings = np.float32(ranges), np.float32([])
    return over_the_wire(
        new("sensor_msgs/LaserScan", header(time), *angles, 0, 0, *limits, *readings)
    )


def odometry(time, speed=1.0):
    place = new("geometry_msgs/Point", 0, 0, 0), new("geometry_msgs/Quaternion", 0, 0, 0, 1)
    motion = new("geometry_msgs/Vector3", speed, 0, 0), new("geometry_msgs/Vector3", 0, 0, 0)
    pose = new("geometry_msgs/PoseWithCovariance", new("geometry_msgs/Pose", *place), np.zeros(36))
    twist = new("geometry_msgs/Twist", *motion)
    twist = new("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
    return over_the_wire(new("nav_msgs/Odometry", header(time), "", pose, twist))


class Bench:
    """Stands in for ROS: it holds the node's parameters, clock, topics and log."""

    def __init__(self, parameters):
        self.time, self.sent, self.listeners, self.log = 100.0, [], {}, MagicMock()
        bench = self

        class Node:
            def __init__(self, name):
                self.destroy_node = lambda: None
                self.get_logger = lambda: bench.log

            def declare_parameter(self, name, default, descriptor):
                return SimpleNamespace(value=parameters.get(name, default))

            def create_publisher(self, kind, topic, qos):
                return SimpleNamespace(publish=lambda sent: bench.sent.append(over_the_wire(sent)))

            def create_subscription(self, kind, topic, callback, qos):
                assert qos is bench.ros.qos_profile_sensor_data
                bench.listeners[topic] = callback

            def create_timer(self, period, callback):
                bench.period, bench.on_timer = period, callback

            def get_clock(self):
                now = SimpleNamespace(nanoseconds=bench.time * 1e9)
                now.to_msg = lambda: header(bench.time).stamp
                return SimpleNamespace(now=lambda: now)

        self.ros = MagicMock(Node=Node, InvalidTopicNameException=KeyError)
        self.ros.logging.get_logger.return_value = self.log
        self.ros.AckermannDriveStamped = lambda: STORE.types[STAMPED](
            header(), STORE.types[DRIVE](0, 0, 0, 0, 0)
        )

    def decide(self, *messages):
        """Let a period pass, deliver the messages, and return the steering and speed sent."""
        self.time += self.period
        for message in messages:
            self.listeners["/scan" if hasattr(message, "ranges") else "/odom"](message)
        self.on_timer()
        return self.sent[-1].drive.steering_angle, self.sent[-1].drive.speed

    def drive(self, speed=1.0, **laser):
        return self.decide(scan(self.time, **laser), odometry(self.time, speed))

    @property
    def warnings(self):
        return [call.args[0] for call in self.log.warning.call_args_list]


@pytest.fixture
def start(tmp_path, monkeypatch):
    def start(autopilot="ace-f1tenth", make_node=True, **parameters):
        name, bench = f"exported_{next(PACKAGES)}", Bench(parameters)
        monkeypatch.syspath_prepend(api.export_ros(autopilot, tmp_path / name).folder)
        modules = [f"rclpy{part}" for part in ("", ".logging", ".node", ".qos", ".exceptions")]
        for messages in ("ackermann_msgs", "nav_msgs", "sensor_msgs", "rcl_interfaces"):
            modules += [messages, f"{messages}.msg"]
        for module in modules:
            monkeypatch.setitem(sys.modules, module, bench.ros)
        bench.handlers = {}
        monkeypatch.setattr(signal, "signal", bench.handlers.__setitem__)
        bench.module = importlib.import_module(f"{name}.ros_node")
        if make_node:
            bench.module.DriverNode()
        return bench

    return start


@pytest.mark.parametrize("laser_hz", [10, 40, 100])
def test_it_decides_at_the_autopilots_rate_whatever_the_lasers(start, laser_hz):
    bench, scans = start(max_speed=2), 0
    exec(api.driver_source("ace-f1tenth"), namespace := {})
    driver = namespace["Driver"](2)
    assert bench.period == 1 / 25
    for decision in range(25):
        due = range(scans, scans := decision * laser_hz // 25 + 1)
        sent = bench.decide(*(scan(1 + n / laser_hz) for n in due), odometry(bench.time, 1.7))
        expected = driver.plan(CORRIDOR, BEAMS[0], BEAMS[1] - BEAMS[0], 1.7)
        assert sent == pytest.approx(expected, abs=1e-4)
    assert len(bench.sent) == 25
    assert bench.sent[-1].header.frame_id == "base_link"


@pytest.mark.parametrize(("own", "parameter"), [(2, 5), (5, 2), (None, 2)])
def test_a_guided_net_keeps_to_its_own_limit_and_to_the_node_s(start, own, parameter):
    bench = start(guided_net(max_speed=own), max_speed=parameter)
    assert max(bench.drive(speed)[1] for speed in np.linspace(0, 8, 30)) == 2


@pytest.mark.parametrize(("alive", "topic"), [(scan, "/odom"), (odometry, "/scan")])
def test_it_stops_while_a_topic_is_silent_and_says_so_once(start, alive, topic):
    bench = start()
    assert bench.decide(alive(bench.time)) == (0, 0)
    assert bench.drive()[1] == 1
    sent = [bench.decide(alive(bench.time)) for _ in range(20)]
    assert [speed for _, speed in sent] == [1] * 6 + [0] * 14  # 0.25 s is 6.25 decisions
    assert sent[-1][0] == sent[5][0] != 0
    assert bench.drive()[1] == 1
    assert [topic in warning for warning in bench.warnings] == [True, True]


@pytest.mark.parametrize(("stamp", "speed"), [(5.0, 0), (0.0, 1)])
def test_a_repeated_stamp_is_stale_unless_it_was_never_set(start, stamp, speed):
    bench = start()
    assert [bench.decide(scan(stamp), odometry(bench.time)) for _ in range(9)][-1][1] == speed


def test_a_clock_that_is_set_back_does_not_keep_a_scan_fresh(start):
    bench = start()
    bench.drive()
    bench.time -= 60
    assert bench.decide(odometry(bench.time))[1] == 0


def test_the_lasers_mounting_is_undone(start):
    expected = start().drive()
    assert start().drive(ranges=CORRIDOR[::-1]) != pytest.approx(expected, abs=0.01)
    assert start(laser_upside_down=True).drive(ranges=CORRIDOR[::-1]) == pytest.approx(expected)
    both = start(laser_upside_down=True, laser_yaw=0.5)
    assert both.drive(ranges=CORRIDOR[::-1], beams=BEAMS + 0.5) == pytest.approx(expected)


def test_ranges_outside_the_lasers_limits_are_not_distances(start):
    def command(ahead, limits):
        ranges = np.where(abs(BEAMS) < 0.25, ahead, CORRIDOR)
        # A guided net would stop for 0 and for 0.1 m alike, which would hide the difference.
        return start(PLAIN_ACE_F1TENTH, max_speed=8).drive(4.0, ranges=ranges, limits=limits)

    assert command(11, (0.06, 10)) == command(np.inf, (0.06, 10)) != command(11, (0.06, 30))
    assert command(0.1, (0.15, 30)) == command(-np.inf, (0.15, 30)) != command(0.1, (0.06, 30))
    assert command(0, (0.15, 30)) == command(np.inf, (0.15, 30))
    assert command(3, (0, 0)) == command(3, (0.06, 30))


@pytest.mark.parametrize(
    ("autopilot", "fault", "message"),
    [
        ("rookie", {}, "The laser covers -2.35 to 2.35 rad"),
        ("ace-f1tenth", {"beams": BEAMS / 4}, "The laser covers -0.59 to 0.59 rad"),
        ("ace-f1tenth", {"beams": BEAMS * np.nan}, "The laser covers"),
        ("ace-f1tenth", {"ranges": []}, "too few readings"),
        ("ace-f1tenth", {"speed": np.nan}, "no usable speed"),
    ],
)
def test_unusable_input_gives_stops_and_one_warning(start, autopilot, fault, message):
    bench = start(autopilot, allow_simulated_car=True)
    assert {bench.drive(**fault) for _ in range(5)} == {(0, 0)}
    assert [message in warning for warning in bench.warnings] == [True]


@pytest.mark.parametrize(
    ("autopilot", "parameters", "message"),
    [
        ("ace", {}, "for the road car"),
        ("ace-f1tenth", {"max_speed": 0}, "max_speed must be above 0"),
        ("ace-f1tenth", {"scan_timeout": np.inf}, "scan_timeout must be a number"),
        ("ace-f1tenth", {"laser_upside_down": "no"}, "true or false"),
        ("ace-f1tenth", {"laser_yaw": 180}, "radians"),
    ],
)
def test_it_refuses_to_start_with_a_reason(start, autopilot, parameters, message):
    bench = start(autopilot, make_node=False, **parameters)
    assert bench.module.main() == 2
    assert message in bench.log.fatal.call_args.args[0]
    assert bench.sent == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "an exception"])
def test_the_last_command_before_shutdown_is_a_stop(start, ending):
    bench, speeds_at_shutdown = start(make_node=False), []

    def spin_once(node, timeout_sec):
        bench.drive()
        bench.handlers[ending](ending, None)

    bench.ros.spin_once = spin_once
    bench.ros.shutdown = lambda: speeds_at_shutdown.extend(sent.drive.speed for sent in bench.sent)
    if ending == "an exception":
        with pytest.raises(KeyError):
            bench.module.main()
    else:
        assert bench.module.main() == 0
    assert speeds_at_shutdown == [1, 0, 0, 0, 0, 0]

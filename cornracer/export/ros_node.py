"""The ROS 2 node: a thin shell that connects a `Controller` to topics, a timer and the log."""

from __future__ import annotations

import signal
import time
from dataclasses import fields
from typing import Any

import rclpy
import rclpy.logging
from ackermann_msgs.msg import AckermannDriveStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from .driver import AUTOPILOT
from .ros_controller import Command, Controller, Latest, Settings

FINAL_STOPS = 5  # sent one decision apart before the node exits, in case one is lost


class DriverNode(Node):
    """Drives the car. A bad parameter, or an autopilot for another car, raises `ValueError`."""

    def __init__(self) -> None:
        super().__init__("cornracer_driver")
        settings = Settings(
            **{f.name: self._parameter(f.name, f.default) for f in fields(Settings)}
        )
        self._controller = Controller(settings)
        self._problem: str | None = ""  # the last one logged; None is logged as driving
        self._drive = self.create_publisher(AckermannDriveStamped, settings.drive_topic, 1)
        self._listen(LaserScan, settings.scan_topic, self._controller.scan)
        self._listen(Odometry, settings.odom_topic, self._controller.odometry)
        self.create_timer(self._controller.period, self._decide)
        self.get_logger().info(f"Autopilot {AUTOPILOT['name']!a}, with {settings!a}")

    def stop_car(self) -> None:
        """Command a stop, and give it time to reach the car."""
        for _ in range(FINAL_STOPS):
            self._publish(self._controller.stop("The node is shutting down."))
            time.sleep(self._controller.period)

    def _parameter(self, name: str, default: Any) -> Any:
        descriptor = ParameterDescriptor(read_only=True)  # a later change would have no effect
        if hasattr(descriptor, "dynamic_typing"):  # without it, ROS after Foxy refuses 2 for 2.0
            descriptor.dynamic_typing = True
        return self.declare_parameter(name, default, descriptor).value

    def _listen(self, kind: type, topic: str, latest: Latest) -> None:
        # Sensor QoS is best effort, which hears reliable publishers too.
        self.create_subscription(
            kind,
            topic,
            lambda message: latest.receive(message, self._now()),
            qos_profile_sensor_data,
        )

    def _now(self) -> float:
        return self.get_clock().now().nanoseconds * 1e-9

    def _decide(self) -> None:
        self._publish(self._controller.decide(self._now()))

    def _publish(self, command: Command) -> None:
        message = AckermannDriveStamped()
        message.header.stamp = self.get_clock().now().to_msg()
        message.header.frame_id = self._controller.settings.frame_id
        message.drive.steering_angle = command.steering_angle
        message.drive.speed = command.speed
        self._drive.publish(message)
        if command.problem != self._problem:
            self._problem = command.problem
            if command.problem:
                self.get_logger().warning(f"Stopped. {command.problem}")
            else:
                self.get_logger().info("Driving.")


def main() -> int:
    """Run the node until it is interrupted, stop the car, and return the exit status."""
    rclpy.init()
    # These replace rclpy's handlers, which shut ROS down before a stop could be published.
    signals: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # the last comes when an ssh session drops
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: signals.append(number))
    try:
        node = DriverNode()
    except (ValueError, InvalidTopicNameException) as error:
        rclpy.logging.get_logger("cornracer_driver").fatal(f"Not driving. {error}")
        rclpy.shutdown()
        return 2
    try:
        while not signals:
            rclpy.spin_once(node, timeout_sec=0.05)
    finally:
        node.stop_car()
        node.destroy_node()
        rclpy.shutdown()
    return 0

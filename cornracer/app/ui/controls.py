"""Turns a person's keys, mouse or gamepad into a steering angle and a target speed."""

import math
from typing import TYPE_CHECKING, NamedTuple

import pygame
from pygame import Event
from pygame.math import clamp

from cornracer.app.core.host import Host
from cornracer.app.scene.camera import Camera
from cornracer.model.car import Car

if TYPE_CHECKING:
    from cornracer.sim.simulator import Simulator

HELP = "Arrows or WASD to drive  ·  or hold the left mouse button to go, the right to brake"
TURN_IN, CENTRING = 5.0, 9.0  # full locks a second that a key steers by
COASTING = 0.12  # share of the brakes that a lifted throttle is worth
FREE_SLIP = 0.08  # rad of slide that is left to the driver
DEAD_ZONE = 0.15
HALF_ASSIST_LATENCY = 0.05  # s; a car that is this late gets half of the steering corrections
LATE_GRIP = 0.8  # share of the grip that full wheel asks for when there are no corrections

_LEFT, _RIGHT = {pygame.K_LEFT, pygame.K_a}, {pygame.K_RIGHT, pygame.K_d}
_GO, _BRAKE = {pygame.K_UP, pygame.K_w}, {pygame.K_DOWN, pygame.K_s}


class Assist(NamedTuple):
    """What makes a car drivable with keys, which are only ever on or off."""

    grip: float  # share of it that full wheel asks for
    yaw_gain: float  # s; rad of steering for each rad/s that the car turns too slowly
    catch: float  # share of a slide that the wheels steer into by themselves
    brakes: float  # share of them that a person gets


def _assist(car: Car) -> Assist:
    """A car that pitches takes the load off its rear tyres when it brakes, and spins easily.

    Corrections that arrive late make a car weave, so they fade as its latency grows.
    """
    usual = Assist(0.8, 0.05, 1.5, 0.4) if car.mass_height else Assist(1.15, 0.25, 0.6, 1.0)
    kept = 1 / (1 + (car.latency / HALF_ASSIST_LATENCY) ** 2)
    grip = usual.grip + (1 - kept) * (LATE_GRIP - usual.grip)
    return Assist(grip, kept * usual.yaw_gain, kept * usual.catch, usual.brakes)


class Controls:
    """A person's steering and pedals.

    Pass it the screen's events, and call `drive` (or `command`) once a decision.
    """

    def __init__(self, host: Host) -> None:
        self._host, self._steer = host, 0.0
        self._buttons: set[int] = set()
        self.by_mouse = False

    def handle(self, event: Event) -> None:
        """Note the mouse buttons, and whether the mouse is steering."""
        if event.type == pygame.MOUSEBUTTONDOWN and event.button != pygame.BUTTON_MIDDLE:
            self._buttons.add(event.button)
            self.by_mouse = True
        elif event.type == pygame.MOUSEBUTTONUP:
            self._buttons.discard(event.button)
        elif event.type in (pygame.KEYDOWN, pygame.JOYBUTTONDOWN):
            self.by_mouse = False

    @property
    def pedal(self) -> float:
        """The pedals, from -1 for full brakes to 1 for full throttle."""
        held = self._host.held
        go = bool(held & _GO) or pygame.BUTTON_LEFT in self._buttons
        brake = bool(held & _BRAKE) or pygame.BUTTON_RIGHT in self._buttons
        pads = sum(_pad_pedal(pad) for pad in self._host.gamepads.values())
        return -1.0 if brake else clamp(go + pads, -1, 1)

    @property
    def wheel(self) -> float:
        """The steering that keys and sticks ask for, from -1 for right to 1 for left."""
        held, pads = self._host.held, self._host.gamepads.values()
        stick = sum(_beyond_dead_zone(pad.get_axis(0)) for pad in pads if pad.get_numaxes())
        return clamp(bool(held & _LEFT) - bool(held & _RIGHT) - stick, -1, 1)

    def drive(self, simulator: "Simulator", camera: Camera) -> None:
        """Command a simulator's one car."""
        motion = (float(simulator[name][0]) for name in ("speed", "slip", "yaw_rate"))
        simulator.command(
            *self.command(simulator.world.car, camera, tuple(simulator.poses[0]), *motion)
        )

    def command(
        self,
        car: Car,
        camera: Camera,
        pose: tuple[float, ...],
        speed: float,
        slip: float = 0.0,
        yaw_rate: float | None = None,
    ) -> tuple[float, float]:
        """Return the steering angle (rad, left positive) and target speed (m/s) to drive with."""
        wanted = self._towards_pointer(camera, pose) if self.by_mouse else self.wheel
        reach = (TURN_IN if wanted * self._steer >= 0 and wanted else CENTRING) * car.period
        self._steer += clamp(wanted - self._steer, -reach, reach)
        angle = _steering_angle(car, self._steer, speed, slip, yaw_rate)
        return angle, _target_speed(car, speed, self.pedal)

    def _towards_pointer(self, camera: Camera, pose: tuple[float, ...]) -> float:
        x, y = camera.to_world(self._host.mouse) - pose[:2]
        return clamp(2.5 * math.remainder(math.atan2(y, x) - pose[2], math.tau), -1, 1)


def _steering_angle(
    car: Car, wheel: float, speed: float, slip: float, yaw_rate: float | None
) -> float:
    """Full wheel asks for the tightest turn that the tyres allow, and a slide is steered into."""
    assist = _assist(car)
    tightest = min(car.lock / car.wheelbase, assist.grip * car.grip / max(speed**2, 1e-3))  # 1/m
    angle = wheel * tightest * car.wheelbase
    if speed < car.creep_speed:
        return angle
    angle += assist.catch * _beyond(slip, FREE_SLIP)
    if yaw_rate is None:
        return angle + wheel * car.lock_slack / 2
    return angle + assist.yaw_gain * (wheel * tightest * speed - yaw_rate)


def _target_speed(car: Car, speed: float, pedal: float) -> float:
    """The brake turns into reverse once the car has stopped.

    The throttle allows for the speed that the car gains before a late command arrives.
    """
    if pedal > 0:
        return speed + pedal * car.drive * (1 / car.drive_gain + car.latency)
    if pedal < 0:
        return speed + pedal * _assist(car).brakes * car.brake / car.brake_gain
    return _beyond(speed, COASTING * car.brake / car.brake_gain)


def _beyond(value: float, slack: float) -> float:
    return value - clamp(value, -slack, slack)


def _beyond_dead_zone(axis: float) -> float:
    return _beyond(axis, DEAD_ZONE) / (1 - DEAD_ZONE)


def _pad_pedal(pad: pygame.joystick.JoystickType) -> float:
    """The first two buttons, or the triggers, which rest at -1."""
    buttons = pad.get_button(0) - pad.get_button(1) if pad.get_numbuttons() >= 2 else 0
    if pad.get_numaxes() < 6:
        return buttons
    left = min((2, 4), key=lambda axis: -abs(pad.get_axis(axis)))  # it differs between makes
    return buttons + max(pad.get_axis(5), 0) - max(pad.get_axis(left), 0)

"""Synthesised sound. Without a sound device it is silent."""

import math

import numpy as np
import pygame

from cornracer.app.core.profile import Profile
from cornracer.track.line import Array

RATE = 22_050  # samples a second
CHUNK_S = 0.06
GEARS = 5
IDLE_HZ, RED_LINE_HZ = 42.0, 150.0


class Sounds:
    """The engine, the crash, the knock, the countdown and the chime."""

    def __init__(self, profile: Profile) -> None:
        self._profile, self._phase, self._pitch = profile, 0.0, IDLE_HZ
        self._noise = np.random.default_rng(0)
        self._engine: pygame.mixer.Channel | None = None
        try:
            pygame.mixer.init(RATE, -16, 1, 512, allowedchanges=0)
        except (pygame.error, NotImplementedError):
            return
        pygame.mixer.set_reserved(1)
        self._engine = pygame.mixer.Channel(0)

    @property
    def muted(self) -> bool:
        """Whether the user has turned the sound off."""
        return self._profile.preferences.muted

    def toggle(self) -> None:
        """Turn the sound off or on."""
        self._profile.prefer(muted=not self.muted)

    def engine(self, speed_share: float, throttle: float, slide: float) -> None:
        """Keep the engine sounding. Call it every frame; all three values go from 0 to 1."""
        if self._engine and not self.muted and self._engine.get_queue() is None:
            self._engine.queue(_sound(self.engine_wave(speed_share, throttle, slide)))

    def engine_wave(self, speed_share: float, throttle: float, slide: float) -> Array:
        """Return the next samples of the engine, which join the last without a click."""
        gear, revs = divmod(min(speed_share, 0.999) * GEARS, 1)
        pitch = IDLE_HZ + (RED_LINE_HZ - IDLE_HZ) * (revs if gear == 0 else 0.5 + revs / 2)
        pitches = np.linspace(self._pitch, pitch, round(RATE * CHUNK_S))
        phase = self._phase + np.cumsum(pitches) * math.tau / RATE
        self._phase, self._pitch = phase[-1] % (2 * math.tau), pitch
        firing = sum(np.sin(phase * k) / k ** (1.5 - throttle / 2) for k in (1, 1.5, 2, 3, 4, 6))
        squeal = np.sin(phase * 11 + 2 * np.sin(phase / 2)) + self._noise.normal(0, 0.4, len(phase))
        return (0.05 + 0.04 * throttle) * firing + 0.05 * slide * squeal

    def crash(self) -> None:
        """Play the sound of a crash."""
        self._play(0.6 * self._thud(8))

    def knock(self, hardness: float) -> None:
        """Play the short sound of a bump. `hardness` goes from 0 to 1."""
        self._play((0.2 + 0.4 * hardness) * self._thud(40 - 22 * hardness))

    def _thud(self, decay: float) -> Array:
        time = np.arange(RATE * 0.6) / RATE
        crunch = np.convolve(self._noise.normal(0, 1, len(time)), np.ones(9) / 9, "same")
        thud = 0.5 * np.sin(math.tau * 70 * time * (1 - time / 2))
        return (crunch + thud) * np.exp(-decay * time)

    def beep(self, high: bool) -> None:
        """Play a note of the countdown, or the `high` one of the start."""
        time = np.arange(RATE * 0.4) / RATE
        self._play(0.25 * np.sin(math.tau * (880 if high else 440) * time) * np.exp(-12 * time))

    def chime(self, record: bool) -> None:
        """Play a chime, which is longer for a record."""
        time = np.arange(RATE * 0.16) / RATE
        notes = (523, 659, 784, 1047) if record else (659, 784)
        fading = 0.25 * np.exp(-22 * time)
        self._play(np.concatenate([fading * np.sin(math.tau * hz * time) for hz in notes]))

    def _play(self, wave: Array) -> None:
        if self._engine and not self.muted:
            _sound(wave).play()


def _sound(wave: Array) -> pygame.mixer.Sound:
    return pygame.mixer.Sound(buffer=(wave.clip(-1, 1) * 32767).astype(np.int16).tobytes())

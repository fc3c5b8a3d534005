"""Frames and the window."""

import subprocess
import sys

import gymnasium
import numpy as np
import pygame

from cornracer.app.core import theme

ID = "cornracer.env:CornRacer-v0"
BUSY = {"track": ["oval", "clover"], "random_starts": True, "conditions": {"traffic": 3}}


def test_each_cars_frame_is_that_of_its_single_environment_with_the_car_in_the_middle():
    envs = gymnasium.make_vec(ID, 3, render_mode="rgb_array", **BUSY)
    envs.reset(seed=0)
    frames = envs.render()
    for seed, frame in enumerate(frames):
        env = gymnasium.make(ID, render_mode="rgb_array", **BUSY)
        env.reset(seed=seed)
        assert np.array_equal(env.render(), frame)
        assert (abs(frame[228:252, 348:372] - np.array(theme.GOLD)).sum(axis=2) < 30).sum() > 20
    assert not np.array_equal(frames[0], frames[1])


def test_the_window_shows_the_frame_and_stays_shut_once_the_user_closes_it():
    env, unseen = (gymnasium.make(ID, render_mode=mode) for mode in ("human", "rgb_array"))
    env.reset(), unseen.reset()
    shown = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert np.array_equal(shown, unseen.render())
    pygame.event.post(pygame.Event(pygame.QUIT))
    env.step([0, 0]), env.step([0, 0])
    assert not pygame.display.get_init()
    env.close()


def test_rendering_outlives_another_programs_pygame_quit():
    script = f"""if True:
        import gymnasium, pygame
        env = gymnasium.make("{ID}", render_mode="human")
        env.reset()
        pygame.quit()
        env.step([0, 1])
        assert pygame.display.get_surface().size == (720, 480)
    """
    subprocess.run([sys.executable, "-c", script], check=True)

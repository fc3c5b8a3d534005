"""The Gymnasium environment `cornracer.env:CornRacer-v0`. Importing this package registers it.

It needs the extra `rl`. `docs/gymnasium.md` is its manual.
"""

import gymnasium

from cornracer.env.baseline import AutopilotPolicy
from cornracer.env.driver import PolicyDriver
from cornracer.env.single import CornRacerEnv
from cornracer.env.vector import MAX_EPISODE_STEPS, CornRacerVectorEnv

__all__ = ["AutopilotPolicy", "CornRacerEnv", "CornRacerVectorEnv", "PolicyDriver"]

gymnasium.register(
    "CornRacer-v0",
    entry_point="cornracer.env:CornRacerEnv",
    vector_entry_point="cornracer.env:CornRacerVectorEnv",
    max_episode_steps=MAX_EPISODE_STEPS,
)

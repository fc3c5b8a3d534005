"""Learn a linear policy in the vector environment with the cross-entropy method, in numpy alone.

Each car tries weights of its own. The next round's are drawn round those of the best cars.

python examples/env_cross_entropy.py
"""

import gymnasium
import numpy as np

CARS, ELITE, ROUNDS, STEPS = 256, 25, 12, 800

envs = gymnasium.make_vec(
    "cornracer.env:CornRacer-v0", CARS, track="oval", rays=9, field_of_view=2.5, max_speed=50
)
rng = np.random.default_rng(0)
shape = 2, envs.single_observation_space.shape[0] + 1  # the last column is a bias
mean, spread = np.zeros(shape), np.ones(shape)

for number in range(1, ROUNDS + 1):
    weights = rng.normal(mean, spread, (CARS, *shape))
    observations, _ = envs.reset(seed=number)
    returns, laps, driving = np.zeros(CARS), np.zeros(CARS), np.ones(CARS, bool)
    for _ in range(STEPS):
        actions = np.einsum("cao,co->ca", weights[..., :-1], observations) + weights[..., -1]
        observations, rewards, terminated, _, info = envs.step(actions)
        returns[driving] += rewards[driving]  # only each car's first episode counts
        laps[driving] = info["lap_s"][driving]
        driving &= ~terminated
    elite = weights[np.argsort(returns)[-ELITE:]]
    mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.05
    best = f"{laps[laps > 0].min():.2f} s" if laps.any() else "none"
    print(f"round {number}: mean return {returns.mean():.0f}, best lap {best}")

"""Guided nets that need no training, and small roads and obstacles to try them on."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from cornracer import api
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import F1TENTH
from cornracer.sim.rules import pack_rules
from cornracer.sim.traffic_table import pack_outlines
from cornracer.track.model import Track

# Trained nets without a guide, whatever the shipped ones are.
PLAIN_ACE = Path(__file__).parent / "formats" / "1-ace.json"
PLAIN_ACE_F1TENTH = PLAIN_ACE.with_name("1-ace-f1tenth.json")

TURN = np.linspace(0, 2 * np.pi, 120, endpoint=False)
HALL = Track("hall", np.c_[12 * np.cos(TURN), 7 * np.sin(TURN)], np.full(120, 2.2), True, F1TENTH)
CORRIDOR = Track(
    "corridor", np.c_[np.linspace(0, 40, 81), np.zeros(81)], np.full(81, 2.2), False, F1TENTH
)


def guided_net(car=F1TENTH, rays=20, spread=0.0, racing=False, **fields):
    """Return a guided net with random genes of this size. With 0 its guide drives alone."""
    blank = replace(blank_autopilot("net", car, rays, True, racing), **fields)
    genes = np.random.default_rng(rays).normal(0, spread, len(blank.genes))
    genes[:rays] += 5 * spread  # positive coefficients head for open road
    return blank.with_genes(genes)


def driver_class(autopilot):
    exec(api.driver_source(autopilot), namespace := {})
    return namespace["Driver"]


def among(world, boxes):
    """Return rules with boxes on the road, each of them a shapely polygon."""
    corners = np.array([box.normalize().exterior.coords[:4] for box in boxes]) - world.origin
    return pack_rules(world)._replace(traffic=pack_outlines(corners[None], 0))

"""The card over the track that describes the car that was clicked."""

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Action
from cornracer.app.features.evolve.lab.car import draw_terms, terms_height
from cornracer.app.features.evolve.scored import ScoredCar
from cornracer.app.ui.canvas import Canvas
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Button, Label


def car_card(screen: Screen, within: Rect, car: ScoredCar, more: Action, close: Action) -> None:
    """Add the card at the top right of a rectangle."""
    box = Rect(0, 0, screen.px(310), screen.px(186 + terms_height(car)))
    box.topright = within.right - screen.px(12), within.top + screen.px(10)
    room = screen.panel(box, pad=14)
    top = screen.space(room.top(26, gap=2))
    Button(screen, top.right(28), "", close, icon="close", tip="Close this card", style="quiet")
    Label(screen, top.rect, car.title, 16, bold=True)
    outcome = f"When scored, it {car.generation.outcome(car.row)}."
    Label(screen, room.top(20, gap=4), outcome, 13, theme.MUTED)
    draw_terms(Canvas(screen, room.top(terms_height(car), gap=6)), car)
    tip = "Its parents and their parents, its birth and its lap"
    Button(screen, room.bottom(34, gap=4), "Family tree", more, tip=tip, size=14)
    Label(screen, room.rect, car.origin(), 13, theme.MUTED, wrap=True)

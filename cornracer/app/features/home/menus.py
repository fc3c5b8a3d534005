"""The menus that the home screen opens: the challenges, and a random track."""

from functools import partial

from cornracer.app.core.car_choice import choose_car, name_in_preferences
from cornracer.app.core.host import Host
from cornracer.app.core.route import Card
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.model.car import Car
from cornracer.track.model import Track


def cards_in(host: Host, menu: str) -> list[tuple[Card, Option]]:
    """Return each card that the route table puts in a menu, with an option to open its screen."""
    found = []
    for route in host.routes:
        if (card := route.card) and card.menu == menu:
            detail = card.detail(host) if callable(card.detail) else card.detail
            action = partial(host.open, route.name)
            found.append((card, Option(card.title, action, detail, card.icon)))
    return found


class ChallengesMenu(Menu):
    """The list of challenges."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "Challenges", [option for _, option in cards_in(host, "challenges")])


class RandomTrackMenu(Menu):
    """Asks for a car, and adds a random track for it to the user's tracks."""

    def __init__(self, host: Host) -> None:
        options = [
            Option(
                f"For the {car.title}",
                partial(self._generate, car, name_in_preferences(entry)),
                f"A road about {car.road_width:g} m wide",
                "dice",
            )
            for entry in host.home.cars.entries()
            if (car := entry.item)
        ]
        super().__init__(host, "A random track", options)

    def _generate(self, car: Car, name: str) -> None:
        def generate() -> Track:
            from cornracer.evolve.settings import random_seed
            from cornracer.track.generator import generate_track

            return generate_track(random_seed(), car)

        def keep(track: Track) -> None:
            path, _ = self.host.home.tracks.add(track, track.name)
            choose_car(self.host, self.host.home.tracks.read(path), name)
            self.host.screens[-1].resume()  # so that the home screen lists it

        self.host.load("Cutting a road", generate, keep, needs_simulator=False)

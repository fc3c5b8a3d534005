"""The home screen."""

from cornracer.app.screen import Screen


class HomeScreen(Screen):
    def layout(self) -> None:
        self.header("Corn Racer")

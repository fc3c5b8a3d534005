"""The note over the track that says why a run has stopped or stalled."""

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.features.evolve.worker import RunWorker
from cornracer.evolve.stall import PLATEAU_GENERATIONS


class Advice:
    """Call it for the note, which is empty while all is well."""

    def __init__(self, worker: RunWorker) -> None:
        self._worker, self._run = worker, worker.run
        self._stall, self._judged_at = "", (0, 0)

    def __call__(self) -> str:
        if error := self._worker.error:
            saved = " What it had done is saved, and the garage can resume it."
            return f"The run has stopped. {error}" + saved * bool(self._run.history)
        ended = "The run has reached its limit, and its champion is saved." * self._worker.finished
        return f"{ended} {self._stall if self.is_stalled else ''}".strip()

    @property
    def is_stalled(self) -> bool:
        """Whether the run has stopped improving. A change of settings gets time to work first."""
        run = self._run
        generations, changes = len(run.history), run.settings.changes
        if self._judged_at != (generations, len(changes)):
            self._judged_at, self._stall = (generations, len(changes)), ""
            waits = any(
                0 <= generations + 1 - one.generation <= PLATEAU_GENERATIONS for one in changes
            )
            if run.has_plateaued and not waits:
                self._stall = (
                    f"No better for at least {PLATEAU_GENERATIONS} generations. {run.stall_cause()}"
                )
        return bool(self._stall)


def draw_advice(ui: Painter, words: str, within: Rect) -> Rect:
    """Draw a note at the foot of a rectangle, on as many lines as it needs. Return its box."""
    width = min(ui.text_width(words, 14) + 2, within.width - ui.px(32))
    picture = ui.wrapped(words, width, 14, theme.GOLD)
    box = picture.get_rect().inflate(ui.px(28), ui.px(14))
    box.midbottom = within.midbottom
    ui.panel(box, theme.NIGHT, 14, alpha=225)
    ui.place(picture, box.center, "center")
    return box

"""An autopilot's genes while they are edited, with undo and redo."""

from datetime import datetime

import numpy as np
from msgspec.structs import replace

from cornracer.model.autopilot import LARGEST_GENE, Autopilot
from cornracer.store.home import Home

SUFFIX = " edited"

Genes = tuple[float, ...]


class GeneDraft:
    """The edited `genes` of an `original` autopilot. All changes up to a `commit` undo as one."""

    def __init__(self, original: Autopilot) -> None:
        self.original, self.name = original, original.name.removesuffix(SUFFIX) + SUFFIX
        self.genes: Genes = tuple(original.genes)
        self._history, self._place = [self.genes], 0
        self._saved = {self.genes}

    def set(self, gene: int, value: float) -> None:
        """Give the gene at this index a new value."""
        value = float(np.clip(value, -LARGEST_GENE, LARGEST_GENE))
        self.genes = (*self.genes[:gene], value, *self.genes[gene + 1 :])

    def commit(self) -> None:
        """End one step of the history, if anything has changed."""
        if self.genes != self._history[self._place]:
            self._place += 1
            self._history[self._place :] = [self.genes]

    def reset(self) -> None:
        """Bring back all of the original genes, in a step that can be undone."""
        self.genes = tuple(self.original.genes)
        self.commit()

    def undo(self) -> None:
        """Go back one step."""
        self._go(-1)

    def redo(self) -> None:
        """Make again the step that was last undone."""
        self._go(1)

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to go back from."""
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        """Whether a step has been undone."""
        return self._place < len(self._history) - 1

    @property
    def is_edited(self) -> bool:
        """Whether any gene differs from the original's."""
        return self.genes != self._history[0]

    @property
    def is_unsaved(self) -> bool:
        """Whether the genes are neither the original's nor any that have been saved."""
        return self.genes not in self._saved

    def autopilot(self) -> Autopilot:
        """Return the autopilot with these genes. No run made it, so it has no run or lap time."""
        if not self.is_edited:
            return self.original
        return replace(
            self.original,
            name=self.name,
            genes=list(self.genes),
            **dict.fromkeys(("track_fingerprint", "lap_s", "created", "command", "run")),
        )

    def save(self, home: Home, name: str) -> str:
        """Save the autopilot in a new file, and return its name, numbered if `name` was taken."""
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        _, saved_as = home.autopilots.add(replace(self.autopilot(), created=now), name)
        self._saved.add(self.genes)
        return saved_as

    def _go(self, steps: int) -> None:
        self.commit()
        self._place = min(max(self._place + steps, 0), len(self._history) - 1)
        self.genes = self._history[self._place]

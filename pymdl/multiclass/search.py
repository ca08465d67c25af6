"""Forward selection and backward elimination (step 7), whatever scores the subsets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

DIRECTIONS = ("fs", "be")

# Given a subset and candidates: the right predictions with each candidate added to it, or removed from it.
# Only the first of the best needs its true score; the others may be given less.
type ScoreStep = Callable[[list[int], list[int]], Sequence[int]]


@dataclass(frozen=True)
class Step:
    """`taxon` was added or removed to reach `subset`; it is None where BE starts."""

    taxon: int | None
    subset: tuple[int, ...]
    correct: int


@dataclass(frozen=True)
class Path:
    direction: str
    steps: list[Step]

    @property
    def best(self) -> Step:
        """Of equally good subsets, the smaller."""
        return max(self.steps, key=lambda step: (step.correct, -len(step.subset)))

    @property
    def order(self) -> dict[int, int]:
        """Each taxon's place: 1 is the first added, or the last standing."""
        moved = [step.taxon for step in self.steps if step.taxon is not None]
        ranked = moved if self.direction == "fs" else [*self.steps[-1].subset, *reversed(moved)]
        return {taxon: place for place, taxon in enumerate(ranked, 1)}

    def table(self, names: Sequence[Any], predictions: int) -> pd.DataFrame:
        """A row for each step; BE's step 0 is the full set."""
        best = self.best
        return pd.DataFrame(
            {
                "step": number,
                "feature": None if step.taxon is None else names[step.taxon],
                "accuracy": step.correct / predictions,
                "n_features": len(step.subset),
                "best": step is best,
            }
            for number, step in enumerate(self.steps, 1 if self.direction == "fs" else 0)
        )


def search(direction: str, taxa: Sequence[int], score_step: ScoreStep) -> Path:
    """Walk the whole path over `taxa`, which ascend. Of equally good candidates, the first is taken."""
    forward = direction == "fs"
    subset = [] if forward else list(taxa)
    steps = [] if forward else [Step(None, tuple(subset), score_step(subset[:-1], subset[-1:])[0])]
    while len(subset) != (len(taxa) if forward else 1):
        candidates = sorted(set(taxa) - set(subset)) if forward else subset
        scores = list(score_step(subset, candidates))
        taxon = candidates[scores.index(max(scores))]
        subset = sorted(set(subset) ^ {taxon})
        steps.append(Step(taxon, tuple(subset), max(scores)))
    return Path(direction, steps)

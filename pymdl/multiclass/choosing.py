"""Choosing parameters (step 6) and taxa (step 7), with stock Weka checking what the fast engine found."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pymdl.multiclass.classifiers import GRIDS, Setting
from pymdl.multiclass.options import QUICK_TAXA
from pymdl.multiclass.scoring import Cases, Scorer, predicted
from pymdl.multiclass.search import Path, search

_OTHER_STEPS_CHECKED = 2


@dataclass(frozen=True)
class Tuned:
    """`correct` counts right predictions by repeat and setting."""

    setting: Setting
    correct: np.ndarray


def tune(scorer: Scorer, cases: Cases, classifier: str, repeats: int, engine: str, checked: bool) -> Tuned:
    """`checked` is for a choice whose own accuracy will be reported, and so must come from stock Weka."""
    grid = GRIDS[classifier]
    if checked and len(grid) == 1:
        right = predicted(scorer.stock(cases, grid[0], cases.all_taxa, repeats)) == cases.labels
        return Tuned(grid[0], right.sum(axis=1, keepdims=True))
    correct = scorer.grid(cases, classifier, repeats, engine)
    totals = correct.sum(axis=0)
    best = grid[totals.argmax()]
    if (
        checked
        and engine == "fast"
        and scorer.stock_correct(cases, best, cases.all_taxa, repeats) != max(totals)
    ):
        scorer.note(_mismatch(cases, f"the grid of {classifier}"))
        return tune(scorer, cases, classifier, repeats, "stock", checked)
    return Tuned(best, correct)


@dataclass(frozen=True, eq=False)
class Search:
    """One walk over `taxa`, with candidates scored on the first `repeats` repeats."""

    cases: Cases
    setting: Setting
    direction: str
    taxa: list[int]
    repeats: int
    engine: str

    def key(self, subset_size: int, engine: str) -> str:
        return f"{self.cases.name} {self.setting.classifier} {self.direction} {engine} {subset_size}"


def taxa_to_search(cases: Cases, quick: bool) -> list[int]:
    """All, or for a quick search those whose ranks differ most between the classes (Kruskal-Wallis)."""
    if not quick:
        return cases.all_taxa
    ranks = cases.table.rank()
    between = ranks.groupby(cases.labels).transform("mean").var()
    explained = (between / ranks.var()).fillna(0).to_numpy()
    return sorted(np.argsort(-explained, kind="stable")[:QUICK_TAXA].tolist())


def select(scorer: Scorer, task: Search, on_step: Callable[[int], None] = lambda size: None) -> Path:
    """Walk the path. `on_step` hears the subset size that each newly scored step started from."""

    def walk(engine: str) -> Path:
        def compute(subset: list[int], candidates: list[int]) -> list[int]:
            scores = scorer.contest(task.cases, task.setting, task.repeats, engine, subset, candidates)
            if task.direction == "fs" or candidates == subset:
                on_step(len(subset))
            return scores

        def score_step(subset: list[int], candidates: list[int]) -> list[int]:
            opening = "" if task.direction == "fs" or candidates == subset else " opening"
            return scorer.journal.once(task.key(len(subset), engine) + opening, compute, subset, candidates)

        return search(task.direction, task.taxa, score_step)

    path = walk(task.engine)
    if task.engine == "fast" and not _stock_agrees(scorer, task, path):
        scorer.note(_mismatch(task.cases, f"{task.direction.upper()} with {task.setting.classifier}"))
        return walk("stock")
    return path


def _stock_agrees(scorer: Scorer, task: Search, path: Path) -> bool:
    others = [step for step in path.steps if step != path.best]
    drawn = np.random.default_rng(len(others)).permutation(len(others))[:_OTHER_STEPS_CHECKED]
    return all(
        scorer.stock_correct(task.cases, task.setting, step.subset, task.repeats) == step.correct
        for step in [path.best, *(others[place] for place in drawn)]
    )


def _mismatch(cases: Cases, what: str) -> str:
    return f"The fast engine and stock Weka disagreed on {what} ({cases.name}); it was redone on stock Weka."

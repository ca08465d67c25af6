"""Cross-validating Weka's classifiers in the Java workers, with every answer kept in the journal."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pymdl.bridges import weka
from pymdl.bridges.workers import Shared, Workers
from pymdl.multiclass.classifiers import GRIDS, Setting
from pymdl.multiclass.options import FOLDS
from pymdl.multiclass.racing import race
from pymdl.runs import Journal
from pymdl.validation.folds import deal, subject_codes


@dataclass(frozen=True, eq=False)
class Cases:
    """A prepared table with its classes and folds. `name` stands for it in the journal."""

    name: str
    table: pd.DataFrame
    problem: Shared[weka.Problem]
    folds: int

    @property
    def labels(self) -> np.ndarray:
        return self.problem.value.labels

    @property
    def all_taxa(self) -> list[int]:
        return list(range(self.table.shape[1]))

    def tested(self, fold: int) -> np.ndarray:
        """Folds are numbered on from one repeat to the next."""
        return self.problem.value.splits[fold][1]


def predicted(probabilities: np.ndarray) -> np.ndarray:
    """Weka's choice along the last axis: the first of the likeliest, or -1 where it gives no answer."""
    return np.where(probabilities.max(axis=-1) > 0, probabilities.argmax(axis=-1), -1)


@dataclass(frozen=True)
class Scorer:
    workers: Workers
    journal: Journal
    note: Callable[[str], None]

    def cases(
        self,
        name: str,
        table: pd.DataFrame,
        labels: pd.Series,
        classes: Sequence[str],
        subjects: pd.Series | None,
        seeds: Sequence[int],
    ) -> Cases:
        """One repeat for each seed: Weka's own folds, unless they would split a subject."""
        codes = pd.Index(classes).get_indexer(labels)
        people = subject_codes(subjects, len(codes))
        folds = min(FOLDS, len(set(people)))
        splits: list[weka.Split] = []
        for seed in seeds:
            if len(set(people)) == len(people):
                splits += self.workers.call(weka.splits, codes, len(classes), folds, seed)
            else:
                random = np.random.default_rng(seed)
                for test in deal(codes, people, folds, random):
                    splits.append((random.permutation(np.delete(np.arange(len(codes)), test)), test))
        problem = weka.Problem(table.to_numpy(dtype=float), codes, len(classes), splits)
        return Cases(name, table, Shared(problem), folds)

    def grid(self, cases: Cases, classifier: str, repeats: int, engine: str) -> np.ndarray:
        """Right predictions on all taxa, by repeat and setting."""

        def compute() -> list[list[int]]:
            folds = range(repeats * cases.folds)
            settings = [setting.values for setting in GRIDS[classifier]]
            tasks = [(cases.problem, fold, classifier, engine, cases.all_taxa, settings) for fold in folds]
            answers = self.workers.map(weka.predict_grid, tasks)
            right = [cases.problem.value.right(fold, answer) for fold, answer in enumerate(answers)]
            return np.reshape(right, (repeats, cases.folds, -1)).sum(axis=1).tolist()

        return np.array(self.journal.once(f"{cases.name} grid {classifier} {engine}", compute))

    def step(
        self,
        cases: Cases,
        setting: Setting,
        repeats: int,
        engine: str,
        subset: list[int],
        candidates: list[int],
    ) -> list[int]:
        """Right predictions, summed over the repeats, with each candidate added or removed."""
        batches = self._batches(repeats * cases.folds, len(candidates))
        tasks = [
            (cases.problem, fold, setting.classifier, engine, subset, candidates[part], setting.values)
            for fold, part in batches
        ]
        right = np.zeros(len(candidates), dtype=int)
        for (fold, part), answer in zip(batches, self.workers.map(weka.predict_step, tasks), strict=True):
            right[part] += cases.problem.value.right(fold, answer)
        return right.tolist()

    def contest(
        self,
        cases: Cases,
        setting: Setting,
        repeats: int,
        engine: str,
        subset: list[int],
        candidates: list[int],
    ) -> list[int]:
        """As `step`, but any candidate except the first of the best may come back as LOST."""
        if not weka.can_shortlist(setting.classifier, engine):
            return self.step(cases, setting, repeats, engine, subset, candidates)
        batches = self._batches(repeats * cases.folds, len(candidates))
        tasks = [(cases.problem, fold, subset, candidates[part]) for fold, part in batches]
        shortlists: list[list[weka.Shortlist]] = [[] for _ in candidates]
        for (_, part), answer in zip(batches, self.workers.map(weka.shortlist_step, tasks), strict=True):
            for by_fold, shortlist in zip(shortlists[part], answer, strict=True):
                by_fold.append(shortlist)
        possible = [
            [cases.problem.value.right(fold, shortlist.predictions) for fold, shortlist in enumerate(by_fold)]
            for by_fold in shortlists
        ]

        def settle(place: int, fold: int) -> Future[int]:
            task = (cases.problem, fold, subset, candidates[place], shortlists[place][fold])
            return self.workers.submit(weka.settle, *task)

        return race(possible, settle, lambda: self.workers.share)

    def stock(self, cases: Cases, setting: Setting, taxa: Sequence[int], repeats: int) -> np.ndarray:
        """Unmodified Weka's out-of-fold probabilities, by repeat, sample and class."""

        def compute(repeat: int) -> list[list[float]]:
            folds = range(repeat * cases.folds, (repeat + 1) * cases.folds)
            tasks = [(cases.problem, fold, setting.classifier, setting.options, taxa) for fold in folds]
            probabilities = np.empty((len(cases.labels), cases.problem.value.classes))
            for fold, answer in zip(folds, self.workers.map(weka.predict_fold, tasks), strict=True):
                probabilities[cases.tested(fold)] = answer
            return probabilities.tolist()

        key = f"{cases.name} stock {setting} {list(taxa)}"
        return np.array([self.journal.once(f"{key} {repeat}", compute, repeat) for repeat in range(repeats)])

    def stock_correct(self, cases: Cases, setting: Setting, taxa: Sequence[int], repeats: int) -> int:
        return int((predicted(self.stock(cases, setting, taxa, repeats)) == cases.labels).sum())

    def _batches(self, folds: int, candidates: int) -> list[tuple[int, slice]]:
        """Engines share work between a fold's candidates, so those are split only to feed idle workers."""
        size = math.ceil(candidates / math.ceil(self.workers.share / folds))
        return [(fold, slice(at, at + size)) for fold in range(folds) for at in range(0, candidates, size)]

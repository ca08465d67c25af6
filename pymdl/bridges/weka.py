"""Weka's folds, fits and predictions. The functions here run in a Java worker; the classes go anywhere."""

import shlex
import time
import uuid
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pymdl.bridges.jvm import array_type, java_array, java_class, start
from pymdl.errors import InputError

type Split = tuple[np.ndarray, np.ndarray]

CLASS_NAMES = {
    "IBk": "weka.classifiers.lazy.IBk",
    "LogitBoost": "weka.classifiers.meta.LogitBoost",
    "LMT": "weka.classifiers.trees.LMT",
    "SMO": "weka.classifiers.functions.SMO",
}
_FAST_ENGINES = {
    "IBk": "pymdl.ibk.IbkEngine",
    "LogitBoost": "pymdl.boost.LogitBoostEngine",
    "LMT": "pymdl.lmt.LmtEngine",
    "SMO": "pymdl.smo.SmoEngine",
}
# Enough for two searches at once, on ten folds each, to find their engines warm.
_ENGINES_KEPT = 20
# Only for the time estimate, which settles one in this many. Real paths have needed fewer.
_SHORTLISTS_PER_SETTLING = 3


@dataclass(frozen=True, eq=False)
class Problem:
    """Samples x taxa, their class numbers, and (train, test) row numbers in the order Weka is to see them."""

    values: np.ndarray
    labels: np.ndarray
    classes: int
    splits: Sequence[Split]
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def right(self, fold: int, predictions: np.ndarray) -> np.ndarray:
        """How many are right along the last axis, which is the fold's test samples."""
        return (predictions == self.labels[self.splits[fold][1]]).sum(axis=-1)


@dataclass(frozen=True)
class Shortlist:
    """The predictions among which LMT has yet to choose; see java/pymdl/lmt/Shortlist.java."""

    predictions: np.ndarray
    prices: np.ndarray
    rounds: int


_engines: OrderedDict[tuple[str, int, str, str], Any] = OrderedDict()


def _ints(values: Sequence[int] | np.ndarray) -> Any:
    return array_type("int")(np.ascontiguousarray(values, dtype=np.int32))


def _doubles(values: Sequence[float]) -> Any:
    return array_type("double")(list(map(float, values)))


def _fold(values: np.ndarray, labels: np.ndarray, classes: int, split: Split) -> Any:
    by_taxon = java_array(np.ascontiguousarray(values.T, dtype=float))
    return java_class("pymdl.Fold")(by_taxon, _ints(labels), classes, _ints(split[0]), _ints(split[1]))


def _engine(problem: Problem, fold: int, classifier: str, engine: str) -> Any:
    key = (problem.key, fold, classifier, engine)
    if key not in _engines:
        while len(_engines) >= _ENGINES_KEPT:
            _engines.popitem(last=False)
        data = _fold(problem.values, problem.labels, problem.classes, problem.splits[fold])
        if engine == "stock":
            _engines[key] = java_class("pymdl.StockEngine")(data, classifier)
        else:
            _engines[key] = java_class(_FAST_ENGINES[classifier])(data)
    _engines.move_to_end(key)
    return _engines[key]


def splits(labels: np.ndarray, classes: int, folds: int, seed: int) -> list[Split]:
    """The folds of Weka's own `-x FOLDS -s SEED`."""
    rows = np.arange(len(labels))
    data = _fold(rows[:, None], labels, classes, (rows, rows[:0])).trainInstances(_ints([0]))
    random = java_class("java.util.Random")(seed)
    data.randomize(random)
    data.stratify(folds)

    def row_numbers(part: Any) -> np.ndarray:
        return np.array(part.attributeToDoubleArray(0)).astype(int)

    return [
        (row_numbers(data.trainCV(folds, fold, random)), row_numbers(data.testCV(folds, fold)))
        for fold in range(folds)
    ]


def predict_grid(
    problem: Problem,
    fold: int,
    classifier: str,
    engine: str,
    taxa: Sequence[int],
    settings: Sequence[Sequence[float]],
) -> np.ndarray:
    """Settings x the fold's test samples; see java/pymdl/Engine.java."""
    grid = array_type("double", 2)([_doubles(setting) for setting in settings])
    return np.array(_engine(problem, fold, classifier, engine).grid(_ints(taxa), grid))


def predict_step(
    problem: Problem,
    fold: int,
    classifier: str,
    engine: str,
    subset: Sequence[int],
    candidates: Sequence[int],
    setting: Sequence[float],
) -> np.ndarray:
    """Candidates x the fold's test samples; see java/pymdl/Engine.java."""
    scorer = _engine(problem, fold, classifier, engine)
    return np.array(scorer.step(_ints(subset), _ints(candidates), _doubles(setting)))


def can_shortlist(classifier: str, engine: str) -> bool:
    return (classifier, engine) == ("LMT", "fast")


def shortlist_step(
    problem: Problem, fold: int, subset: Sequence[int], candidates: Sequence[int]
) -> list[Shortlist]:
    """The cheap part of `predict_step` for LMT's fast engine."""
    shortlists = _engine(problem, fold, "LMT", "fast").shortlists(_ints(subset), _ints(candidates))
    return [Shortlist(np.array(one.predictions), np.array(one.prices), int(one.rounds)) for one in shortlists]


def settle(problem: Problem, fold: int, subset: Sequence[int], candidate: int, shortlist: Shortlist) -> int:
    """The dear part: how many of the fold's test samples LMT's choice gets right."""
    taxa = java_class("pymdl.Engine").toggled(_ints(subset), candidate)
    fields = (java_array(shortlist.predictions), java_array(shortlist.prices), shortlist.rounds)
    predictions = np.array(_engine(problem, fold, "LMT", "fast").settle(taxa, *fields))
    return int(problem.right(fold, predictions))


def time_steps(
    problem: Problem,
    classifier: str,
    engine: str,
    steps: Sequence[tuple[Sequence[int], Sequence[int]]],
    setting: Sequence[float],
) -> list[float]:
    """The CPU seconds that each (subset, candidates) takes on the first fold."""
    seconds = []
    for subset, candidates in steps:
        began = time.thread_time()
        if can_shortlist(classifier, engine):
            listed = list(zip(candidates, shortlist_step(problem, 0, subset, candidates), strict=True))
            for taxon, shortlist in listed[::_SHORTLISTS_PER_SETTLING]:
                settle(problem, 0, subset, taxon, shortlist)
        else:
            predict_step(problem, 0, classifier, engine, subset, candidates, setting)
        seconds.append(time.thread_time() - began)
    return seconds


def _classifier(name: str, options: str) -> Any:
    start()
    from weka.classifiers import Classifier

    model = Classifier(classname=CLASS_NAMES[name]).jobject
    try:
        words = java_class("java.lang.String")[:](shlex.split(options))
        model.setOptions(words)
        java_class("weka.core.Utils").checkForRemainingOptions(words)
    except Exception as error:
        raise InputError(f"Weka's {name} does not take the options {options!r}: {error}") from None
    return model


def predict_fold(
    problem: Problem, fold: int, classifier: str, options: str, taxa: Sequence[int]
) -> np.ndarray:
    """Unmodified Weka's class probabilities for the fold's test samples, asked in turn."""
    data = _fold(problem.values[:, list(taxa)], problem.labels, problem.classes, problem.splits[fold])
    model = _classifier(classifier, options)
    return np.array(java_class("pymdl.StockEngine").distributions(model, data, _ints(range(len(taxa)))))


@dataclass(eq=False)
class Model:
    """All that Weka needs to fit a classifier. Its fits are repeatable, so this stands for the fitted one."""

    classifier: str
    options: str
    values: np.ndarray
    labels: np.ndarray
    classes: int
    _fitted: Any = None


def fit(model: Model) -> None:
    if model._fitted is None:
        rows = np.arange(len(model.labels))
        data = _fold(model.values, model.labels, model.classes, (rows, rows[:0]))
        train = data.trainInstances(_ints(range(model.values.shape[1])))
        model._fitted = java_class("pymdl.Predictor")(_classifier(model.classifier, model.options), train)


def predict_each(model: Model, values: np.ndarray) -> np.ndarray:
    """Class probabilities for new samples, each as if it were the only one."""
    fit(model)
    return np.array(model._fitted.distributions(java_array(np.ascontiguousarray(values, dtype=float))))

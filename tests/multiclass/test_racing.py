from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from threading import Timer

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymdl.bridges.workers import Workers
from pymdl.multiclass.classifiers import Setting
from pymdl.multiclass.racing import LOST, race
from pymdl.multiclass.scoring import Scorer
from pymdl.runs import Journal


def only_the_first_best(scores):
    return [score if place == np.argmax(scores) else LOST for place, score in enumerate(scores)]


def run(possible, width):
    """The true score is the first possible one. Returns the result, and what was settled."""
    asked = []
    with ThreadPoolExecutor(width) as threads:

        def settle(candidate, fold):
            asked.append((candidate, fold))
            return threads.submit(int, possible[candidate][fold][0])

        arrays = [[np.array(scores) for scores in folds] for folds in possible]
        return race(arrays, settle, lambda: width), asked


def fields(folds):
    scores = st.lists(st.integers(0, 3), min_size=1, max_size=3)
    return st.lists(st.lists(scores, min_size=folds, max_size=folds), min_size=1, max_size=7)


@given(st.integers(1, 4).flatmap(fields), st.integers(1, 5))
def test_the_winner_is_the_one_that_scoring_everything_finds(possible, width):
    result, asked = run(possible, width)
    assert result == only_the_first_best([sum(scores[0] for scores in folds) for folds in possible])
    assert len(set(asked)) == len(asked)


def test_a_candidate_is_dropped_once_it_cannot_win():
    hopeless, flattered, best, tied = [[1, 4], [1, 4]], [[0, 9], [3, 4]], [[5], [5, 4]], [[5, 1], [5, 1]]
    assert run([hopeless, flattered, best, tied], 1) == ([LOST, LOST, 10, LOST], [(1, 0), (2, 1)])


def test_a_cancelled_call_ends_the_race():
    pending = Future()
    Timer(0.05, pending.cancel).start()
    with pytest.raises(CancelledError):
        race([[np.array([1, 2])]], lambda *_: pending, lambda: 1)


@pytest.mark.parametrize("jobs", [1, 2])
def test_lmt_candidates_race_to_stock_wekas_winner(jobs):
    rng = np.random.default_rng(jobs)
    table = pd.DataFrame(rng.normal(size=(90, 6)))
    labels = pd.Series(np.where(table[0].abs() + table[1].abs() + table[2] / 2 > 1.5, "a", "b"))
    with Workers("java", jobs) as workers:
        scorer = Scorer(workers, Journal(), print)
        cases = scorer.cases("genus", table, labels, ["a", "b"], None, [1])
        for step in (([0], [1, 2, 3, 4, 5]), ([0, 1, 2, 4], [0, 1, 2, 4])):
            stock = scorer.step(cases, Setting("LMT", ()), 1, "stock", *step)
            assert scorer.contest(cases, Setting("LMT", ()), 1, "fast", *step) == only_the_first_best(stock)

"""Finding a step's best candidate without scoring the others to the end.

A candidate's score is a sum over folds. On each fold it is cheap to list the scores that are possible, and
dear to settle which holds. A candidate whose highest possible sum does not win needs no more settling.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue

import numpy as np

LOST = -1


class _Standings:
    """By candidate and fold."""

    def __init__(self, possible: Sequence[Sequence[np.ndarray]]) -> None:
        self.highest, self.lowest, self.middle = (
            np.array([[summary(scores) for scores in folds] for folds in possible])
            for summary in (np.ndarray.max, np.ndarray.min, np.ndarray.mean)
        )
        self.asked = self.highest == self.lowest
        self.settled = np.zeros_like(self.asked)

    def settle(self, place: tuple[int, int], score: int) -> None:
        self.highest[place] = self.lowest[place] = score
        self.settled[place] = True

    def winner(self) -> int | None:
        leader = int(self.highest.sum(axis=1).argmax())
        return leader if (self.highest[leader] == self.lowest[leader]).all() else None

    def ask(self) -> tuple[int, int] | None:
        """The leading contender, and the fold on which it stands to lose most."""
        floors, ceilings = self.lowest.sum(axis=1), self.highest.sum(axis=1)
        rival = floors.argmax()
        wins_ties = np.arange(len(ceilings)) <= rival
        ahead = np.where(wins_ties, ceilings >= floors[rival], ceilings > floors[rival])
        contenders = np.flatnonzero(ahead & ~self.asked.all(axis=1))
        if not len(contenders):
            return None
        # Candidates differ by one taxon, so they score much alike on a fold. Only speed hangs on this guess.
        seen = (self.highest * self.settled).sum(axis=0)
        guesses = ((seen + self.middle) / (self.settled.sum(axis=0) + 1)).clip(self.lowest, self.highest)
        hopes = np.where(self.asked, guesses, self.highest).sum(axis=1)
        candidate = int(contenders[hopes[contenders].argmax()])
        fold = int(np.where(self.asked[candidate], -1, self.highest[candidate] - guesses[candidate]).argmax())
        self.asked[candidate, fold] = True
        return candidate, fold


def race(
    possible: Sequence[Sequence[np.ndarray]],
    settle: Callable[[int, int], Future[int]],
    width: Callable[[], int],
) -> list[int]:
    """The score of the first of the best candidates, and LOST for every other.

    `possible` is by candidate and fold. Up to `width()` calls of `settle(candidate, fold)` run at once.
    """
    standings = _Standings(possible)
    running: dict[Future[int], tuple[int, int]] = {}
    finished: SimpleQueue[Future[int]] = SimpleQueue()  # futures.wait would sleep through a cancellation
    while (winner := standings.winner()) is None:
        while len(running) < width() and (place := standings.ask()):
            running[future := settle(*place)] = place
            future.add_done_callback(finished.put)
        future = finished.get()
        standings.settle(running.pop(future), future.result())
    scores = [LOST] * len(possible)
    scores[winner] = int(standings.highest[winner].sum())
    return scores

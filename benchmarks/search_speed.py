"""CPU time of FS plus BE: the fast engines against stock Weka, side by side in one warm JVM.

    python benchmarks/search_speed.py SOURCE...

Stock Weka would take days, so both are timed on a seeded sample of the path's steps, drawn in proportion to
their candidates. The fast engine takes the whole step as a search does, so it leaves LMT's losers unscored.
Stock Weka is timed on one candidate for each fold. It must give the same predictions for those, and the same
score for the step's winner. Given a run folder, the path is the one that the study walked; otherwise taxa
come and go in a random order.
"""

import resource
import time
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from search_cohorts import Cohort, load, parser_for

from pymdl.bridges import weka
from pymdl.bridges.workers import Workers
from pymdl.multiclass.classifiers import Setting
from pymdl.multiclass.scoring import Scorer
from pymdl.multiclass.search import DIRECTIONS
from pymdl.runs import Journal

Step = tuple[list[int], list[int]]
WARM_UP_SECONDS = 5


@dataclass(frozen=True)
class Timing:
    """CPU seconds for both whole paths, on all folds."""

    stock: float
    fast: float


def path_steps(cohort: Cohort, classifier: str, direction: str, random: np.random.Generator) -> list[Step]:
    """The subset and the candidates of every step."""
    taxa = set(cohort.cases.all_taxa)
    moves = cohort.moves(classifier, direction) or random.permutation(len(taxa)).tolist()
    splits = [(sorted(moves[:done]), sorted(taxa - set(moves[:done]))) for done in range(len(taxa))]
    return splits if direction == "fs" else [(left, left) for _, left in splits[:-1]]


def sample_steps(steps: list[Step], count: int, random: np.random.Generator) -> list[Step]:
    """Evenly spaced over the candidates, from a random start, so that each stands for as many fits."""
    ends = np.cumsum([len(candidates) for _, candidates in steps])
    marks = (np.arange(count) + random.random()) / count * ends[-1]
    return [steps[place] for place in np.searchsorted(ends, marks)]


def cpu_seconds(cohort: Cohort) -> float:
    """Of this process, which drives the search, and of the worker."""
    return time.process_time() + cohort.scorer.workers.call(time.process_time)


def predict(cohort: Cohort, setting: Setting, engine: str, fold: int, step: Step) -> np.ndarray:
    task = (cohort.cases.problem, fold, setting.classifier, engine, *step, setting.values)
    return cohort.scorer.workers.call(weka.predict_step, *task)


def warm_up(cohort: Cohort, setting: Setting, steps: list[Step]) -> None:
    for engine, batch in (("stock", 1), ("fast", 16)):
        for fold in range(cohort.cases.folds):
            predict(cohort, setting, engine, fold, ([], []))  # builds the engine, as a search does once
        began, turns = cpu_seconds(cohort), cycle(steps)
        while cpu_seconds(cohort) - began < WARM_UP_SECONDS:
            subset, candidates = next(turns)
            predict(cohort, setting, engine, 0, (subset, candidates[:batch]))


def time_fast(cohort: Cohort, setting: Setting, step: Step) -> float:
    """Seconds for each candidate, on all folds."""
    began = cpu_seconds(cohort)
    scores = cohort.scorer.contest(cohort.cases, setting, 1, "fast", *step)
    seconds = cpu_seconds(cohort) - began
    winner = step[1][int(np.argmax(scores))]
    if cohort.scorer.step(cohort.cases, setting, 1, "stock", step[0], [winner]) != [max(scores)]:
        raise SystemExit(f"{setting} differs from stock Weka on {cohort}, from {step[0]} with {winner}.")
    return seconds / len(step[1])


def time_stock(cohort: Cohort, setting: Setting, step: Step, random: np.random.Generator) -> float:
    """The same, from another candidate on each fold."""
    seconds = 0.0
    for fold in range(cohort.cases.folds):
        one = (step[0], [int(random.choice(step[1]))])
        began = cpu_seconds(cohort)
        predict(cohort, setting, "stock", fold, (step[0], []))
        idle = cpu_seconds(cohort)
        expected = predict(cohort, setting, "stock", fold, one)
        seconds += cpu_seconds(cohort) - idle - (idle - began)  # a search pays for one trip in a step
        if not np.array_equal(predict(cohort, setting, "fast", fold, one), expected):
            raise SystemExit(f"{setting} differs from stock Weka on {cohort}, fold {fold}, at {one}.")
    return seconds


def measure(cohort: Cohort, setting: Setting, sampled: int, seed: int) -> Timing:
    random = np.random.default_rng(seed)
    steps = [step for way in DIRECTIONS for step in path_steps(cohort, setting.classifier, way, random)]
    sample = sample_steps(steps, sampled, random)
    warm_up(cohort, setting, sample)
    seconds = [
        (time_stock(cohort, setting, step, random), time_fast(cohort, setting, step)) for step in sample
    ]
    return Timing(*np.mean(seconds, axis=0) * sum(len(candidates) for _, candidates in steps))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--steps", type=int, default=6, help="steps timed")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    ratios = [["Cohort", *given.classifiers, "all"], ["---"] * (len(given.classifiers) + 2)]
    with Workers("java", 1) as java:
        for source in given.sources:
            cohort = load(source, given.rank, Scorer(java, Journal(), print))
            print(cohort)
            timings = []
            for classifier in given.classifiers:
                setting = cohort.setting(classifier)
                timings.append(timing := measure(cohort, setting, given.steps, given.seed))
                walked = all(cohort.moves(classifier, direction) for direction in DIRECTIONS)
                print(
                    f"  {classifier} {setting.parameters}, {'real' if walked else 'random'} path: "
                    f"stock {timing.stock / 3600:.3g} CPU-hours, fast {timing.fast / 60:.3g} CPU-minutes",
                    flush=True,
                )
            timings.append(Timing(sum(one.stock for one in timings), sum(one.fast for one in timings)))
            ratios.append([str(cohort), *(f"{timing.stock / timing.fast:.0f}x" for timing in timings)])
        peak = java.call(resource.getrusage, resource.RUSAGE_SELF).ru_maxrss
    print("", *(f"| {' | '.join(row)} |" for row in ratios), sep="\n")
    print(f"\nAll that was compared was equal. The worker's peak memory was {peak / 1024:.0f} MB.")


if __name__ == "__main__":
    main()

"""Whole FS and BE paths on the fast engines and on stock Weka: every candidate's score must be the same.

    python benchmarks/search_parity.py SOURCE... --rank RANK

Stock Weka's time grows with the cube of the taxa, so choose a rank that has a dozen or fewer.
"""

from functools import partial

from search_cohorts import Cohort, load, parser_for

from pymdl.bridges.workers import Workers
from pymdl.multiclass.classifiers import Setting
from pymdl.multiclass.scoring import Scorer
from pymdl.multiclass.search import DIRECTIONS, Path, search
from pymdl.runs import Journal


def walk(cohort: Cohort, setting: Setting, direction: str, engine: str) -> tuple[Path, list[list[int]]]:
    """The path, and the score of every step's every candidate."""
    scorer, scores = cohort.scorer, []

    def score_step(subset: list[int], candidates: list[int]) -> list[int]:
        scores.append(scorer.step(cohort.cases, setting, 1, engine, subset, candidates))
        return scores[-1]

    return search(direction, cohort.cases.all_taxa, score_step), scores


def main() -> None:
    given = parser_for(__doc__).parse_args()
    differences = 0
    with Workers("java", 1) as java:
        for source in given.sources:
            cohort = load(source, given.rank, Scorer(java, Journal(), print))
            print(cohort)
            for setting in map(cohort.setting, given.classifiers):
                for direction in DIRECTIONS:
                    path, scores = stock = walk(cohort, setting, direction, "stock")
                    # A study's own search stops scoring the candidates that cannot win.
                    contest = partial(cohort.scorer.contest, cohort.cases, setting, 1, "fast")
                    raced = search(direction, cohort.cases.all_taxa, contest)
                    equal = walk(cohort, setting, direction, "fast") == stock and raced == path
                    differences += not equal
                    print(
                        f"  {setting.classifier} {setting.parameters} {direction.upper()}: "
                        f"{sum(map(len, scores))} subsets, {'equal' if equal else 'DIFFERENT'}",
                        flush=True,
                    )
    if differences:
        raise SystemExit(f"{differences} paths differ from stock Weka's.")


if __name__ == "__main__":
    main()

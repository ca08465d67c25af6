"""Whole FS and BE paths on a real cohort, fast against stock."""

import pandas as pd
import pytest

from pymdl.bridges import weka
from pymdl.bridges.workers import Shared, Workers, call
from pymdl.multiclass.choosing import Search, select
from pymdl.multiclass.classifiers import Setting
from pymdl.multiclass.options import Options
from pymdl.multiclass.preparation import learn
from pymdl.multiclass.samples import Samples
from pymdl.multiclass.scoring import Cases, Scorer
from pymdl.multiclass.search import DIRECTIONS, search
from pymdl.runs import Journal

SETTINGS = {"IBk": [5], "LogitBoost": [20], "LMT": [], "SMO": [1, 100]}
FOLDS = 2
TAXA = 6


@pytest.fixture(scope="module")
def problem(shared):
    """Phyla of four of Bang et al.'s studies, common to rare; unfiltered, or none would tell anything."""
    folder = shared / "data" / "bang2019_four"
    samples = Samples.read(folder / "counts.tsv.gz", folder / "metadata.tsv", None, Options(["phylum"]))
    counts, cases = samples.by_rank["phylum"], ~samples.healthy
    table = learn(counts, samples.healthy, pd.Series("one study", counts.index)).frozen.apply(counts[cases])
    by_prevalence = (counts[cases] > 0).sum().sort_values(ascending=False, kind="stable").index
    table = table[by_prevalence[::2][:TAXA]]
    labels, classes = samples.metadata["label"][cases].factorize(sort=True)
    splits = call("java", weka.splits, labels, len(classes), FOLDS, 1)
    return weka.Problem(table.to_numpy(), labels, len(classes), splits)


@pytest.fixture(scope="module")
def workers():
    with Workers("java", 2) as started:
        yield started


def walk(problem, classifier, direction, engine):
    """The path, and every prediction made on the way."""
    made = []

    def score_step(subset, candidates):
        right = 0
        for fold, (_, tested) in enumerate(problem.splits):
            step = (subset, candidates, SETTINGS[classifier])
            predictions = call("java", weka.predict_step, problem, fold, classifier, engine, *step)
            made.append(predictions.tolist())
            right += (predictions == problem.labels[tested]).sum(axis=1)
        return right.tolist()

    return search(direction, range(problem.values.shape[1]), score_step), made


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("classifier", SETTINGS)
def test_the_path_is_stock_wekas(problem, workers, classifier, direction):
    path, predictions = walk(problem, classifier, direction, "fast")
    assert (path, predictions) == walk(problem, classifier, direction, "stock")
    cases, notes = Cases("phylum", pd.DataFrame(problem.values), Shared(problem), FOLDS), []
    task = Search(
        cases, Setting(classifier, tuple(SETTINGS[classifier])), direction, cases.all_taxa, 1, "fast"
    )
    assert (select(Scorer(workers, Journal(), notes.append), task), notes) == (path, [])
    assert len({step.correct for step in path.steps}) > 1

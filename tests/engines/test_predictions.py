"""The engines of IBk, LogitBoost and SMO against stock Weka, on tables made to be full of ties."""

import numpy as np
import pytest

from pymdl.bridges import weka
from pymdl.bridges.workers import call
from pymdl.multiclass.classifiers import GRIDS

CLASSIFIERS = ("IBk", "LogitBoost", "SMO")
TESTED = 30
KINDS = ("sparse", "tied", "dense", "telling", "skewed", "constant", "duplicate", "mirror")


def column(kind, earlier, labels, random):
    size = len(labels)
    # Test samples are raised more often, so that a wrong choice between two tied taxa shows.
    raised = random.random(size) < np.where(np.arange(size) < TESTED, 0.4, 0.06)
    return {
        "sparse": raised * random.integers(1, 3, size),
        "tied": random.integers(0, 4, size) * 0.1,
        "dense": random.normal(size=size),
        "telling": labels + random.random(size) * 1.5,
        "skewed": raised * np.exp(5 * random.normal(size=size)),
        "constant": np.full(size, 3),
        "duplicate": earlier,
        "mirror": -earlier,
    }[kind].astype(float)


def make_problem(random, kinds, trained, classes, absent=0):
    labels = random.integers(0, classes, TESTED + trained)
    columns = [random.integers(0, 2, len(labels))]
    for kind in kinds:
        columns.append(column(kind, columns[-1], labels, random))
    rows = np.arange(len(labels))
    split = (rows[TESTED:], rows[:TESTED])
    return weka.Problem(np.column_stack(columns[1:]), labels + absent, classes + absent, [split])


def answer(function, problem, classifier, engine, *arguments):
    return call("java", function, problem, 0, classifier, engine, *arguments).tolist()


def assert_as_stock(function, problem, classifier, *arguments):
    fast, stock = (answer(function, problem, classifier, engine, *arguments) for engine in ("fast", "stock"))
    assert fast == stock


def some_setting(classifier, random):
    return GRIDS[classifier][random.integers(len(GRIDS[classifier]))].values


def assert_step_as_stock(problem, classifier, random):
    taxa = range(problem.values.shape[1])
    subset = [taxon for taxon in taxa if random.random() < 0.7]
    candidates = [taxon for taxon in taxa if subset != [taxon]]
    assert_as_stock(
        weka.predict_step, problem, classifier, subset, candidates, some_setting(classifier, random)
    )


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("seed", range(25))
def test_steps_on_mixed_columns(classifier, seed):
    random = np.random.default_rng(seed)
    kinds = random.choice(KINDS, random.integers(2, 8))
    problem = make_problem(
        random, kinds, random.integers(20, 90), random.integers(2, 5), absent=seed % 5 == 0
    )
    assert_step_as_stock(problem, classifier, random)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("kind", KINDS)
def test_steps_on_one_kind_of_column(classifier, kind):
    random = np.random.default_rng(KINDS.index(kind))
    assert_step_as_stock(make_problem(random, [kind] * 8, 120, 3), classifier, random)


@pytest.mark.parametrize("elsewhere", [0, -1, 2], ids=["zero", "the lowest", "amid the others"])
@pytest.mark.parametrize("seed", range(3))
def test_smo_on_taxa_that_vary_in_one_class_alone(elsewhere, seed):
    """Candidates share the other classes' machines, yet test samples of any class have the taxa."""
    random = np.random.default_rng(seed)
    problem = make_problem(random, ["tied"] * 10, 100, 4)
    problem.values[:] *= 10
    for taxon in range(1, 10):
        problem.values[TESTED:, taxon][problem.labels[TESTED:] != taxon % 4] = elsewhere
    assert_as_stock(weka.predict_step, problem, "SMO", range(6), range(10), [1, 100])


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("kinds", [["sparse"], ["constant"], KINDS], ids=["one taxon", "constant", "mixed"])
def test_whole_grids(classifier, kinds):
    problem = make_problem(np.random.default_rng(1), kinds, 60, 3)
    settings = [setting.values for setting in reversed(GRIDS[classifier])]
    assert_as_stock(weka.predict_grid, problem, classifier, range(len(kinds)), settings)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("trained", range(1, 9))
def test_tiny_folds_that_lack_classes(classifier, trained):
    random = np.random.default_rng(trained)
    assert_step_as_stock(
        make_problem(random, random.choice(KINDS, 4), trained, 3, absent=1), classifier, random
    )


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("kinds", [["sparse"] * 70, ["dense", "tied", "duplicate", "telling"] * 6])
def test_wide_tables(classifier, kinds):
    """Past 64 taxa IBk's bit sets take two words, and LogitBoost sieves many dense columns."""
    problem = make_problem(np.random.default_rng(2), kinds, 110, 3)
    taxa = list(range(len(kinds)))
    setting = {"IBk": [5], "LogitBoost": [25], "SMO": [0.1, 10]}[classifier]
    assert_as_stock(weka.predict_step, problem, classifier, taxa[1:-1], taxa[:3] + taxa[-3:], setting)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_more_samples_than_wekas_kernel_cache_or_our_table_of_ties_holds(classifier):
    problem = make_problem(np.random.default_rng(3), ["sparse", "constant", "telling", "sparse"], 1300, 2)
    setting = {"IBk": [15], "LogitBoost": [20], "SMO": [1, 1]}[classifier]
    assert_as_stock(weka.predict_step, problem, classifier, [0, 1, 2], [0, 3], setting)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_an_answer_does_not_depend_on_the_batch_or_on_earlier_calls(classifier):
    random = np.random.default_rng(4)
    problem, setting = make_problem(random, ["sparse"] * 12, 150, 4), GRIDS[classifier][-1].values
    subset, candidates = list(range(0, 12, 2)), random.permutation(12).tolist()
    together = answer(weka.predict_step, problem, classifier, "fast", subset, candidates, setting)
    for candidate, expected in zip(candidates, together, strict=True):
        taxa = sorted(set(subset) ^ {candidate})
        assert answer(weka.predict_grid, problem, classifier, "fast", taxa, [setting]) == [expected]


def test_ibk_widens_its_ranges_with_each_test_sample():
    # Alone, the last sample is nearest to the first; once the second taxon's range is 100, to the second.
    values, labels = np.array([[0, 0], [1, 1], [0, 100], [0.6, 0]]), np.array([0, 1, 0, 0])
    for tested, expected in ([3], 0), ([2, 3], 1):
        problem = weka.Problem(values, labels, 2, [(np.array([0, 1]), np.array(tested))])
        assert answer(weka.predict_step, problem, "IBk", "fast", [0], [1], [1])[0][-1] == expected

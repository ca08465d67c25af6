"""The study's three steps that learn, as scikit-learn estimators."""

import logging
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pymdl.arguments import whole_number
from pymdl.bridges import weka
from pymdl.bridges.workers import Shared, Workers, call
from pymdl.errors import InputError
from pymdl.multiclass.choosing import Search, select
from pymdl.multiclass.classifiers import Setting, classifier_named, setting_from
from pymdl.multiclass.options import one_of, weka_seed
from pymdl.multiclass.preparation import BASELINES, FEWEST_TAXA, can_filter, learn, require_counts
from pymdl.multiclass.scoring import Scorer
from pymdl.multiclass.search import DIRECTIONS
from pymdl.runs import Journal
from pymdl.tables import control_label, read_metadata, read_table, sum_to_rank
from pymdl.tables.sheets import as_text

log = logging.getLogger(__name__)


class Preparation(TransformerMixin, BaseEstimator):
    """Steps 2 to 5: sum counts to `rank`, drop taxa that differ between studies, and quantile-normalise.

    It learns from the healthy samples: the rows of `X` whose label is `control`, and those of `controls`,
    a second table of counts. Give them as `controls` when the later steps are to see cases only; a
    label 0 in `y` is then a disease, unless `control` says otherwise.
    `studies` maps each sample id to its study, as `metadata["study"]` does. `rank=None` takes the
    columns as they are.
    """

    def __init__(
        self,
        rank: str | None = "genus",
        *,
        studies: pd.Series | Mapping[str, str] | None = None,
        controls: pd.DataFrame | None = None,
        control: str | None = None,
        baseline: str = "pooled",
    ) -> None:
        self.rank = rank
        self.studies = studies
        self.controls = controls
        self.control = control
        self.baseline = baseline

    def fit(self, X: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        table = self._read(X)
        healthy = self._healthy(table.index, y)
        if self.controls is not None:
            controls = self._read(self.controls)
            _check_same_samples(table, controls)
            table = (
                pd.concat([table, controls.drop(table.index, errors="ignore")]).fillna(0).sort_index(axis=1)
            )
            healthy = healthy.reindex(table.index, fill_value=True) | table.index.isin(controls.index)
        counts = self._at_rank(table)
        studies = self._studies_of(counts)
        if not can_filter(studies[healthy]):
            log.warning("The filter needs controls from two or more studies, so it keeps every taxon.")
        learnt = learn(counts, healthy, studies, one_of("baseline", self.baseline, BASELINES))
        if len(learnt.frozen.taxa) < FEWEST_TAXA:
            raise InputError(
                f"{len(learnt.frozen.taxa)} of {counts.shape[1]} taxa survive the filter at rank "
                f"{self.rank}, and {FEWEST_TAXA} are needed. Use a lower rank."
            )
        self.training_ = table  # a saved model knows these samples again
        self.frozen_ = learnt.frozen
        self.fdr_ = pd.Series(learnt.fdr, counts.columns, name="fdr")
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Taxa are matched by name. Only their order within a sample counts, so shares serve as well."""
        check_is_fitted(self)
        counts = self._at_rank(self._read(X, need_counts=False))
        if counts.columns.intersection(self.fdr_.index).empty:
            raise InputError(
                "None of these taxa was seen in training. Use a table from the same database, with lineages."
            )
        prepared = self.frozen_.apply(counts, None if self.baseline == "pooled" else self._studies_of(counts))
        return prepared.set_axis(pd.DataFrame(X).index)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(self.frozen_.taxa, dtype=object)

    def _healthy(self, samples: pd.Index, y: ArrayLike | None) -> pd.Series:
        if y is None:
            return pd.Series(False, samples)
        labels = pd.Series(np.asarray(y), samples)
        if self.controls is None:
            sheet = read_metadata(labels, control=self.control)
        else:
            # X may then hold cases only, and diseases that were numbered from 0.
            sheet = read_metadata(labels)
            sheet.attrs["control"] = "control" if self.control is None else as_text(self.control)
        return sheet["label"] == control_label(sheet)

    def _read(self, X: pd.DataFrame, need_counts: bool = True) -> pd.DataFrame:
        table = read_table(pd.DataFrame(X))
        if need_counts or (table.to_numpy() < 0).any():
            require_counts(table)
        return table

    def _at_rank(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if self.rank is None else sum_to_rank(table, self.rank)

    def _studies_of(self, counts: pd.DataFrame) -> pd.Series:
        if self.studies is None:
            return pd.Series("one study", counts.index)
        studies = pd.Series(self.studies).rename(index=as_text).reindex(counts.index)
        if unknown := list(studies.index[studies.isna()]):
            raise InputError(f"`studies` lacks {len(unknown)} samples (first: {unknown[0]}). Index it by id.")
        return studies.astype(str)


def _check_same_samples(table: pd.DataFrame, controls: pd.DataFrame) -> None:
    """Two frames that are each numbered from 0 share ids, but no samples."""
    shared = table.index.intersection(controls.index)
    if (differs := table.loc[shared].sub(controls.loc[shared], fill_value=0).any(axis=1)).any():
        raise InputError(
            f"X and `controls` both have a sample {differs.idxmax()}, with different counts. "
            "Give each sample its own id."
        )


class WekaClassifier(ClassifierMixin, BaseEstimator):
    """Unmodified Weka's IBk, LogitBoost, LMT or SMO (with the RBF kernel).

    `options` are Weka's, as in the `parameters` column of accuracy.tsv: `WekaClassifier("IBk", "-K 5")`.
    A sample's answer does not depend on the others in its batch. The fitted estimator holds its
    training samples, from which Weka rebuilds the same model in any process.
    """

    def __init__(self, classifier: str = "LogitBoost", options: str | Sequence[str] = "") -> None:
        self.classifier = classifier
        self.options = options

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, dtype=float, copy=True)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"Every sample is in one class, {self.classes_[0]!r}. Two or more are needed.")
        setting = self._setting()
        options = setting.options if setting else self._options()
        name = classifier_named(self.classifier)
        if name == "SMO" and "-K" not in shlex.split(options):
            options += " -K weka.classifiers.functions.supportVector.RBFKernel"
        self.model_ = Shared(weka.Model(name, options, values, codes, len(self.classes_)))
        call("java", weka.fit, self.model_)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and set(getattr(self, "feature_names_in_", [None])) <= set(X.columns):
            X = X[self.feature_names_in_]
        return call("java", weka.predict_each, self.model_, validate_data(self, X, dtype=float, reset=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a file for `load_model`. For a pipeline that ends in this classifier, use `save_model`."""
        from pymdl.models import save_model

        save_model(self, path)

    def _options(self) -> str:
        return self.options if isinstance(self.options, str) else shlex.join(map(str, self.options or ()))

    def _setting(self) -> Setting | None:
        return setting_from(classifier_named(self.classifier), self._options())


class WrapperSelector(SelectorMixin, BaseEstimator):
    """Step 7: the best subset on the whole path of forward selection ("fs") or backward elimination ("be").

    `estimator` is a `WekaClassifier` with the study's parameters only (K, I, or G and C). Subsets are
    scored by `repeats` times 10-fold cross-validation within the training samples; `groups` in `fit`
    keeps subjects whole. `path_` holds every step.
    """

    def __init__(
        self,
        estimator: WekaClassifier | None = None,
        direction: str = "fs",
        *,
        repeats: int = 1,
        engine: str = "fast",
        seed: int = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.direction = direction
        self.repeats = repeats
        self.engine = engine
        self.seed = seed
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, labels = validate_data(self, X, y, dtype=float)
        estimator = WekaClassifier() if self.estimator is None else self.estimator
        setting = estimator._setting() if isinstance(estimator, WekaClassifier) else None
        if setting is None:
            raise InputError(f"The search takes a WekaClassifier with -K, -I, or -G and -C, not {estimator}.")
        direction = one_of("direction", self.direction, DIRECTIONS)
        engine = one_of("engine", self.engine, ("fast", "stock"))
        subjects = None if groups is None else pd.Series(np.asarray(groups))
        repeats = whole_number("repeats", self.repeats, least=1)
        first = weka_seed(self.seed, repeats)
        seeds = range(first, first + repeats)
        with Workers("java", self.n_jobs) as workers:
            scorer = Scorer(workers, Journal(), log.warning)
            classes = np.unique(labels).tolist()
            cases = scorer.cases(
                "selector", pd.DataFrame(values), pd.Series(labels), classes, subjects, seeds
            )
            path = select(scorer, Search(cases, setting, direction, cases.all_taxa, repeats, engine))
        names = getattr(self, "feature_names_in_", cases.all_taxa)
        self.support_ = np.isin(cases.all_taxa, path.best.subset)
        self.path_ = path.table(names, len(labels) * repeats)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

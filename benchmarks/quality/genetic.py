"""sklearn-genetic-opt's search at its default settings, made affordable without changing a step of it.

Its 8,000 cross-validations take minutes a fold. Here `SubsetScorer` answers them, with scikit-learn's own
scores apart from exact ties in distance, and three of its loops over the genes are cut short.

    python -m benchmarks.quality.genetic DIR wdbc SRBCT    # compares it with the untouched package
"""

import sys
from copy import deepcopy

import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn_genetic import GAFeatureSelectionCV

from benchmarks.quality.sets import outer_fold
from swarmsift import SubsetScorer


class QuickSearch(GAFeatureSelectionCV):
    def _register(self):
        super()._register()
        self.toolbox.register("clone", _clone)
        self._scorer = SubsetScorer(self.X_, self.y_, self.estimator, self._cv_splits)

    def _evaluate_individual(self, individual, n_jobs=None):
        mask = np.frombuffer(bytes(individual), bool)
        scores = self._scorer.fold_scores(mask)
        results = {"test_score": scores, "fit_time": 0 * scores, "score_time": 0 * scores}
        score, record = self._build_feature_evaluation_record({"features": mask}, results)
        return [score, mask.sum()], record, True, False

    def _repair_individual(self, individual):
        return individual if any(individual) else super()._repair_individual(individual)

    def _individual_key(self, individual):
        return bytes(individual)


def _clone(individual):
    copy = type(individual)(individual)
    copy.fitness = deepcopy(individual.fitness)
    return copy


def search(X, y, cv, seed, kind=QuickSearch, **options):
    model = KNeighborsClassifier()
    return kind(model, cv=cv, scoring="accuracy", verbose=False, random_state=seed, **options).fit(X, y)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        X, y, _, _ = outer_fold(sys.argv[1], name, 0, 0)
        cv = StratifiedKFold(5, shuffle=True, random_state=0)
        quick, own = (
            search(X, y, cv, 0, kind, generations=4) for kind in (QuickSearch, GAFeatureSelectionCV)
        )
        same = np.isclose(*(run.cv_results_["mean_test_score"] for run in (quick, own)))
        print(
            f"{name}: {same.sum()} of {len(same)} scores agree; same columns:",
            (quick.support_ == own.support_).all(),
        )

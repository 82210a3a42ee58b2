"""The data sets of the quality benchmark, and the outer folds that every method shares."""

import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import swarmsift

MAX_ROWS = 1000
N_FOLDS = 5
N_REPEATS = 5

FILES = {
    "vehicle": "tuning/vehicle.arff",
    "credit-g": "tuning/credit-g.arff",
    "wdbc": "tuning/wdbc.arff",
    "ionosphere": "papers/ionosphere.arff",
    "kr-vs-kp": "tuning/kr-vs-kp.arff",
    "spambase": "tuning/spambase.arff",
    "sonar": "tuning/sonar.arff",
    "libras": "papers/libras.arff",
    "musk1": "papers/musk1.arff",
    "arrhythmia": "papers/arrhythmia.arff",
    "madelon": "tuning/madelon.mat",
    "lung_small": "tuning/lung_small.mat",
    "Yale": "tuning/Yale.mat",
    "colon": "tuning/colon.mat",
    "SRBCT": "tuning/SRBCT.csv.gz",
    "warpAR10P": "tuning/warpAR10P.mat",
    "lymphoma": "tuning/lymphoma.mat",
    "RELATHE": "tuning/RELATHE.mat",
    "TOX-171": "tuning/TOX-171.mat",
    "Brain_Tumor1": "tuning/Brain_Tumor1.csv.gz",
    "nci9": "tuning/nci9.mat",
}
# No rule of the default method was chosen on these, or prompted by their scores.
FRESH = {
    "iris": "papers/iris.arff",
    "diabetes": "papers/diabetes.arff",
    "breast-cancer": "papers/breast-cancer.arff",
    "breast-w": "papers/breast-w.arff",
    "glass": "papers/glass.arff",
    "bridges": "papers/bridges_version1.arff",
    "labor": "papers/labor.arff",
    "letter": "tuning/letter.arff",
    "zoo": "papers/zoo.arff",
    "lymph": "papers/lymph.arff",
    "hepatitis": "tuning/hepatitis.arff",
    "flags": "papers/flags.arff",
    "dermatology": "papers/dermatology.arff",
    "soybean": "papers/soybean.arff",
    "audiology": "papers/audiology.arff",
    "isolet5": "papers/isolet5.data.gz",
}
LEADING_IDENTIFIERS = {"musk1": 2, "bridges": 1, "zoo": 1, "flags": 1}
# More columns than rows.
WIDE = tuple(FILES)[tuple(FILES).index("lung_small") :]
# Under 100 rows: these get N_REPEATS repeats of the folds.
SMALL = ("lung_small", "colon", "SRBCT", "lymphoma", "Brain_Tumor1", "nci9")
# No rule of the default method was chosen on these, but the last ones came after their scores were seen.
SET_ASIDE = ("credit-g", "ionosphere", "libras", "musk1", "warpAR10P", "lymphoma", "Brain_Tumor1")


class Fold(NamedTuple):
    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def n_repeats(name):
    return N_REPEATS if name in SMALL or name in FRESH else 1


@cache
def load(folder, name):
    """Return at most MAX_ROWS rows as numbers: level codes for nominal columns, NaN for gaps."""
    X, y = swarmsift.read_table(Path(folder) / (FILES | FRESH)[name])
    X, y = X[y.notna()].iloc[:, LEADING_IDENTIFIERS.get(name, 0) :], y.dropna()
    nominal = X.select_dtypes("category")
    X = X.assign(**{label: column.cat.codes.replace(-1, np.nan) for label, column in nominal.items()})
    rows = np.sort(np.random.default_rng(0).permutation(len(X))[:MAX_ROWS])
    return X.to_numpy(float)[rows], pd.factorize(np.asarray(y)[rows])[0]


def outer_fold(folder, name, repeat, fold):
    """Return one fold, with gaps filled and columns scaled from its training rows alone."""
    X, y = load(folder, name)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        train, test = list(StratifiedKFold(N_FOLDS, shuffle=True, random_state=repeat).split(X, y))[fold]
    prepare = make_pipeline(SimpleImputer(keep_empty_features=True), MinMaxScaler()).fit(X[train])
    return Fold(prepare.transform(X[train]), y[train], prepare.transform(X[test]), y[test])

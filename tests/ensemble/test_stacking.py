import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets
from sklearn import ensemble as library
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook.ensemble import StackingClassifier, StackingRegressor
from mlbook.svm import SVC
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor

CLASSIFIERS = [("bayes", GaussianNB()), ("svm", SVC())]
REGRESSORS = [("ridge", Ridge()), ("tree", DecisionTreeRegressor(max_depth=3))]


@parametrize_with_checks(
    [StackingClassifier(CLASSIFIERS, cv=2), StackingRegressor(REGRESSORS, cv=2)]
)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("K", [2, 3])
def test_classes_equal_scikit_learn(K):
    X, t = datasets.make_classification(150, 6, n_informative=4, n_classes=K, random_state=0)
    t, folds = np.array(["z", "a", "m"])[t], KFold(4, shuffle=True, random_state=0)
    ours, theirs = (
        kind(CLASSIFIERS, LogisticRegression(), cv=folds).fit(X, t)
        for kind in (StackingClassifier, library.StackingClassifier)
    )
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
    assert (ours.predict(X) == theirs.predict(X)).all()


def test_numbers_equal_scikit_learn():
    X, t = datasets.load_diabetes(return_X_y=True, as_frame=True)
    ours, theirs = (
        kind(REGRESSORS).fit(X, t) for kind in (StackingRegressor, library.StackingRegressor)
    )
    assert_allclose(ours.predict(X), theirs.predict(X))


def test_a_model_that_memorises_gets_no_credit():
    X, t = np.random.default_rng(0).normal(size=(400, 3)), np.arange(400) % 2
    model = StackingClassifier([("tree", DecisionTreeClassifier())]).fit(X, t)
    assert model.named_estimators_.tree.score(X, t) == 1
    assert abs(model.final_estimator_.coef_[0, 0]) < 0.6


def test_a_search_reaches_inside():
    X, t = datasets.make_circles(100, noise=0.05, factor=0.5, random_state=0)
    grid = {"svm__kernel": ["linear", "rbf"]}
    search = GridSearchCV(StackingClassifier([("svm", SVC())]), grid, cv=2).fit(X, t)
    assert search.best_estimator_.estimators_[0].kernel == "rbf"
    assert StackingClassifier(CLASSIFIERS).set_params(svm=SVC(C=3)).get_params()["svm__C"] == 3


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (StackingClassifier([SVC()]), "list of"),
        (StackingClassifier([("a", SVC()), ("a", SVC())]), "different in name"),
        (StackingClassifier(REGRESSORS), "ridge must be a classifier"),
        (StackingClassifier(CLASSIFIERS, cv=ShuffleSplit(random_state=0)), "exactly once"),
        (StackingClassifier(CLASSIFIERS, cv=KFold(3)), "every row of one class"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*datasets.load_iris(return_X_y=True))

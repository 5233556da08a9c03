"""Prints which functions the chapters show, and which ones ordinary fits and predictions run."""

import inspect
import json
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from sklearn.datasets import make_moons

from mlbook import ensemble, hmm, linear_model, naive_bayes, neighbors, study, svm, tree


def name_of(code):
    return f"{Path(code.co_filename).stem}.{code.co_qualname}"


def shown():
    functions = []
    for path in sorted(Path("notebooks").glob("0*.ipynb")):
        cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        names = {}
        exec(cells[0], names)  # the imports
        names["show_source"] = lambda *more: functions.extend(more)
        for source in cells:
            if "show_source(" in source or source.startswith("from mlbook.tree.id3_c45"):
                exec(source, names)
    return [name_of(inspect.unwrap(function).__code__) for function in functions]


def use_every_estimator():
    X, t = make_moons(40, noise=0.3, random_state=0)
    X = np.abs(X)
    for model in (
        svm.SVC(),
        svm.SVR(),
        tree.DecisionTreeClassifier(max_features=1, random_state=0),
        tree.C45Classifier(),
        ensemble.RandomForestClassifier(30, oob_score=True, random_state=0),
        ensemble.AdaBoostClassifier(n_estimators=2, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=2, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=2, reg_lambda=1, random_state=0),
        ensemble.StackingClassifier([("bayes", naive_bayes.GaussianNB())]),
        neighbors.KNeighborsClassifier(),
        neighbors.KNeighborsRegressor(),
        linear_model.LogisticRegression(l1_ratio=1),
        naive_bayes.MultinomialNB(),
    ):
        getattr(model.fit(X, t), "predict_proba", model.predict)(X)
    hmm.CategoricalHMM(2, n_init=1, random_state=0).fit(t).predict(t)


def main():
    run, names = set(), shown()
    np.random.seed(1)
    sys.setprofile(lambda frame, event, _: event == "call" and run.add(frame.f_code))
    use_every_estimator()
    untouched = np.random.random() == np.random.RandomState(1).random()
    table = pd.DataFrame({"x": np.arange(40) % 7, "t": np.arange(40) % 2})
    study.compare(table, "t", models=["naive Bayes"], progress=False)
    sys.setprofile(None)
    run = sorted(name_of(code) for code in run if "mlbook" in code.co_filename)
    print(json.dumps({"shown": names, "run": run, "numpy's generator is untouched": untouched}))


if __name__ == "__main__":
    main()

"""Ontonet as a step of a scikit-learn pipeline, in a grid search. It needs no server.

python examples/pipeline.py
"""

from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import Pipeline

from ontonet import OntoClassifier

data = load_wine()
X_train, X_test, y_train, y_test = train_test_split(
    data.data, data.target_names[data.target], stratify=data.target, random_state=0
)

# The network scales its own inputs, so the pipeline needs no scaler.
pipeline = Pipeline([("select", SelectKBest()), ("network", OntoClassifier(random_state=0))])
search = GridSearchCV(pipeline, {"select__k": [3, 8]}, scoring="neg_log_loss", cv=3).fit(X_train, y_train)

best = search.best_estimator_
print(f"{search.best_params_['select__k']} columns, {best['network'].n_nodes_} hidden nodes")
print(f"Accuracy on the test rows: {best.score(X_test, y_test):.1%}")

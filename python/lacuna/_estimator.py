"""The scikit-learn estimator."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags, check_random_state
from sklearn.utils.validation import check_is_fitted

from lacuna import _core, _data
from lacuna._data import Column, Data, Path
from lacuna._model import Model, Task
from lacuna._problem import TaskTypes, describe_problem
from lacuna._training import train_in

_METRICS = {"binary": "roc_auc", "classes": "accuracy", "ordered_classes": "accuracy"}


class MultiTaskNetwork(BaseEstimator):  # type: ignore[misc]
    """One network for all the columns of Y, trained on the labels that are there.

    X and Y are arrays, DataFrames or sparse matrices. A label that is NaN, None or not stored is
    missing. A parameter left as None is chosen from the size and kind of the data.

    Parameters
    ----------
    task : str, list or dict, default="auto"
        A type of head ("binary", "regression", "multiclass", ...) for all of Y, for each column,
        or for some columns by name. "auto" infers it from the labels.
    hidden, dropout : the trunk's widths and dropout.
    lr, weight_decay : the optimizer's settings.
    epochs, batch_size, patience : as under `training` in a config.
    validation_fraction : float, default=0.1
        The rows held out to stop early and to choose the best epoch.
    smiles : str, optional
        A column of X that holds molecules.
    overrides : dict, optional
        Any other keys of a config, such as `{"trunk.activation": "gelu"}`.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        Threads; None and -1 mean all cores. It changes no result.
    verbose : bool, default=False
        Print a line for each epoch to standard error.
    """

    def __init__(
        self,
        task: TaskTypes = "auto",
        *,
        hidden: Sequence[int] | None = None,
        dropout: float | None = None,
        lr: float | None = None,
        weight_decay: float | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        patience: int | None = None,
        validation_fraction: float = 0.1,
        smiles: str | None = None,
        overrides: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.task = task
        self.hidden = hidden
        self.dropout = dropout
        self.lr = lr
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.batch_size = batch_size
        self.patience = patience
        self.validation_fraction = validation_fraction
        self.smiles = smiles
        self.overrides = overrides
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> "MultiTaskNetwork":
        """Trains a new model. Rows are matched by position."""
        if y is None:
            raise _core.InputError("fit requires y to be passed, but the target y is None")
        X, y = _data.as_data(X), _data.as_data(y)
        memory = _core.Memory()
        config, labels = describe_problem(memory, X, y, self.task, self.smiles)
        if sample_weight is not None:
            config["data"]["weight"] = _data.add_matrix(memory, "sample_weight", sample_weight)
        run = train_in(memory, config, self._settings(), self._threads(), bool(self.verbose))
        self.config_, self.metrics_, self.history_ = run.config, run.metrics, run.history
        self._adopt(run.model, labels)
        # An array that is given later has X's order of columns, and not that of the model's groups.
        if run.model.feature_columns:
            self._name_features([column.name for column in _data.columns_of(X[:0], "X")])
        return self

    def predict(self, X: Data) -> NDArray[Any]:
        """Each task's likeliest class or its value: [rows, tasks], or [rows] for a single task."""
        outputs = self._outputs(X)
        columns = []
        for task, classes in zip(self.model_.tasks, self._classes, strict=True):
            values = outputs[:, task.column]
            if classes is not None:
                unreadable = np.isnan(values)
                chosen = values > 0.5 if task.kind == "binary" else np.nan_to_num(values)
                values = classes[chosen.astype(int)]
                if unreadable.any():
                    values = np.where(unreadable, np.nan, values)
            columns.append(values)
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def predict_proba(self, X: Data) -> NDArray[np.float32] | list[NDArray[np.float32]]:
        """Probabilities, in scikit-learn's shapes.

        A single task gives [rows, classes]. Tasks that are all binary give [rows, tasks], the
        probability of yes. Otherwise there is a [rows, classes] for each task that has classes.
        """
        outputs = self._outputs(X)
        tasks = self.model_.tasks
        if len(tasks) > 1 and all(task.kind == "binary" for task in tasks):
            return outputs[:, [task.column for task in tasks]]
        each = [_probabilities(task, outputs) for task in tasks if task.kind in _METRICS]
        if not each:
            raise _core.InputError("no task of this model has classes; use predict")
        return each[0] if len(tasks) == 1 else each

    def score(self, X: Data, y: Data) -> float:
        """The mean over tasks of ROC AUC, accuracy or R², by kind, on the labels that are there.

        A task that cannot be scored, such as a binary one with one class, is left out.
        """
        check_is_fitted(self)
        scores = self.model_.evaluate(self._named(X), y, threads=self._threads())["tasks"]
        found = [scores[t.name].get(_METRICS.get(t.kind, "r2")) for t in self.model_.tasks]
        known = [value for value in found if value is not None]
        return float(np.mean(known)) if known else float("nan")

    def save(self, path: Path) -> None:
        """Writes the model file that the command line reads."""
        check_is_fitted(self)
        self.model_.save(path)

    @classmethod
    def load(cls, path: Path) -> "MultiTaskNetwork":
        """A fitted estimator, with default parameters, from a model file or a run folder."""
        estimator = cls()
        estimator._adopt(Model.load(path), [])
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.categorical = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        # Not before fitting: a classifier's folds are stratified, which fails on missing labels.
        if hasattr(self, "classes_"):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        elif hasattr(self, "model_"):
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def _settings(self) -> dict[str, Any]:
        seed: Any = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        split = {"type": "random", "valid": self.validation_fraction, "test": 0}
        settings = {
            "seed": seed,
            "data.split": split if self.validation_fraction else "none",
            "trunk.hidden": self.hidden,
            "trunk.dropout": self.dropout,
            "optimizer.lr": self.lr,
            "optimizer.weight_decay": self.weight_decay,
            "training.epochs": self.epochs,
            "training.batch_size": self.batch_size,
            "training.patience": self.patience,
        }
        stated = {key: value for key, value in settings.items() if value is not None}
        return {**stated, **(self.overrides or {})}

    def _threads(self) -> int:
        if self.n_jobs is None or self.n_jobs == -1:
            return 0
        return self.n_jobs if self.n_jobs >= 0 else max((os.cpu_count() or 1) + 1 + self.n_jobs, 1)

    def _adopt(self, model: Model, labels: list[Column]) -> None:
        for stale in ("classes_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        self.model_ = model
        self.task_names_ = [task.name for task in model.tasks]
        self._classes = [
            _classes_of(task, labels[index] if labels else None)
            for index, task in enumerate(model.tasks)
        ]
        if all(classes is not None for classes in self._classes):
            self.classes_: Any = self._classes[0] if len(self._classes) == 1 else self._classes
        self.n_features_in_: int = model.schema["features"][0]["width"]
        if model.feature_columns:
            self._name_features(model.feature_columns)

    def _name_features(self, names: list[str]) -> None:
        self.feature_names_in_ = np.array(names, dtype=object)
        self.n_features_in_ = len(names)

    def _named(self, X: Data) -> Data:
        """Puts an array's columns in the order in which the model lists them."""
        X = _data.as_data(X)
        if not hasattr(self, "feature_names_in_") or not isinstance(X, np.ndarray):
            return X
        if X.shape[1:] != (self.n_features_in_,):
            raise _core.InputError(
                f"X has the shape {X.shape}, and the model takes {self.n_features_in_} columns"
            )
        position = {name: index for index, name in enumerate(self.feature_names_in_)}
        return X[:, [position[name] for name in self.model_.feature_columns]]

    def _outputs(self, X: Data) -> NDArray[np.float32]:
        check_is_fitted(self)
        return self.model_.predict(self._named(X), threads=self._threads())


def _probabilities(task: Task, outputs: NDArray[np.float32]) -> NDArray[np.float32]:
    if task.kind == "binary":
        yes = outputs[:, task.column]
        return np.column_stack([1 - yes, yes])
    return outputs[:, task.column + 1 : task.column + 1 + len(task.classes)]


def _classes_of(task: Task, given: Column | None) -> NDArray[Any] | None:
    """A model keeps its classes as text. This gives them as Y did, or as numbers if they can be."""
    if task.kind not in _METRICS:
        return None
    if task.kind == "binary" and not task.classes:
        return _binary_classes(given)
    if given is None or not any(isinstance(label, str) for label in given.present()):
        for number in (int, float):
            try:
                return np.array([number(name) for name in task.classes])
            except ValueError:
                continue
    return np.array(task.classes, dtype=object)


def _binary_classes(given: Column | None) -> NDArray[Any]:
    if given is None:
        return np.array([0, 1])
    labels = given.present()
    if given.is_numeric:
        return np.array([-1 if (labels < 0).any() else 0, 1]).astype(labels.dtype)
    by_truth = {str(label).strip().lower()[:1] in ("1", "+", "t", "y"): label for label in labels}
    return np.array([by_truth.get(False, 0), by_truth.get(True, 1)], dtype=object)

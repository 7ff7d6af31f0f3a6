"""The installed package, on simulated data. $LACUNA_PROGRAM is the `lacuna` to compare it with."""

import io
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lacuna

RANDOM = np.random.default_rng(0)
ROWS = 600
X = RANDOM.normal(size=(ROWS, 5)).astype(np.float32)
VALUES = X[:, :3] + X[:, 2:]
SEEN = RANDOM.random(VALUES.shape) < 0.5
REAL = np.where(SEEN, VALUES, np.nan)
BINARY = np.where(SEEN, VALUES > 0, np.nan)


def network(**parameters: Any) -> lacuna.MultiTaskNetwork:
    quick: dict[str, Any] = {"hidden": [16], "lr": 0.02, "epochs": 15, "dropout": 0, "n_jobs": 1}
    return lacuna.MultiTaskNetwork(**{**quick, **parameters})


def config(epochs: int = 3) -> dict[str, Any]:
    return {
        "features": {"x": {"type": "matrix", "file": X}},
        "heads": {"y": {"type": "regression", "labels": REAL}},
        "trunk": {"type": "mlp", "hidden": np.array([8])},
        "optimizer": "adam",
        "training": {"epochs": epochs, "patience": 0},
    }


def program(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [os.environ.get("LACUNA_PROGRAM", "lacuna"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def survey() -> tuple[Any, Any]:
    region = RANDOM.choice(["NA", "EU", 'Asia, "east"'], ROWS)
    x = pd.DataFrame(
        {
            "region": pd.Categorical(region),
            "a*": X[:, 0].astype(float) * 100 + 1000,
            "b": pd.array(np.where(SEEN[:, 0], np.round(X[:, 1]), np.nan), dtype="Int64"),
            "flag": X[:, 2] > 0,
        }
    )
    levels = pd.cut(X[:, 0], [-9, -0.5, 0.5, 9], labels=["low", "mid", "high"])
    y = pd.DataFrame(
        {
            "sick": pd.Series(X[:, 0] > 0, dtype="boolean").where(SEEN[:, 0]),
            "cost": np.where(SEEN[:, 1], X[:, 0] * 10 + 50, np.nan),
            "zone": pd.Series(region).where(SEEN[:, 2]),
            "level": pd.Series(levels).where(SEEN[:, 1]),
            "flagged": np.where(SEEN[:, 2], X[:, 2] > 0, np.nan),
        }
    )
    return x, y


def stored(labels: NDArray[Any]) -> Any:
    return scipy.sparse.coo_array((labels[SEEN], np.nonzero(SEEN)), shape=SEEN.shape)


def test_binary_tasks_are_learned_and_scored_as_sklearn_does() -> None:
    fitted = network().fit(X, BINARY)
    chances = np.asarray(fitted.predict_proba(X))
    assert_array_equal(fitted.predict(X), chances > 0.5)
    assert ((chances > 0.5) == (VALUES > 0))[~SEEN].mean() > 0.9
    each = [roc_auc_score(BINARY[SEEN[:, t], t], chances[SEEN[:, t], t]) for t in range(3)]
    assert fitted.score(X, BINARY) == pytest.approx(np.mean(each), abs=1e-4)


def test_regression_is_in_the_labels_units() -> None:
    fitted = network().fit(X, REAL * 100 + 7)
    expected = r2_score(VALUES * 100 + 7, fitted.predict(X))
    assert expected > 0.9
    assert fitted.score(X, VALUES * 100 + 7) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(lacuna.InputError, match="no task of this model has classes"):
        fitted.predict_proba(X)


@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
def test_an_unstored_label_is_missing_and_a_stored_zero_is_not(layout: str) -> None:
    dense, sparse = network().fit(X, BINARY), network().fit(X, stored(BINARY).asformat(layout))
    assert_array_equal(sparse.predict_proba(X), dense.predict_proba(X))
    assert sparse.score(X, stored(BINARY)) == dense.score(X, BINARY)


def test_sparse_features_and_stated_types() -> None:
    features = scipy.sparse.csr_matrix(X)
    labels = stored(np.column_stack([BINARY[:, 0], REAL[:, 1], BINARY[:, 2]]))
    fitted = network(task=["binary", "regression", "binary"]).fit(features, labels)
    assert [task.kind for task in fitted.model_.tasks] == ["binary", "real", "binary"]
    assert fitted.score(features, labels) > 0.9
    assert_allclose(fitted.predict(X)[:, 1], fitted.predict(features)[:, 1], atol=1e-5)


def test_frames_keep_their_names_order_and_classes() -> None:
    x, y = survey()
    fitted = network(epochs=40).fit(x, y)
    assert fitted.task_names_ == list(y)
    kinds = [task.kind for task in fitted.model_.tasks]
    assert kinds == ["binary", "real", "classes", "ordered_classes", "binary"]
    assert fitted.model_.tasks[3].classes == ("low", "mid", "high")
    predicted = fitted.predict(x)
    assert (predicted[:, 2] == x["region"]).mean() > 0.95
    assert [part.shape[1] for part in fitted.predict_proba(x)] == [2, 3, 3, 2]
    assert fitted.score(x, y) > 0.9
    assert_array_equal(fitted.predict(x[x.columns[::-1]]), predicted)
    assert_array_equal(fitted.predict(x.to_numpy(object, na_value=None)), predicted)
    with pytest.warns(lacuna.DataWarning, match="Mars"):
        fitted.predict(x.assign(region="Mars"))


def test_gaps_in_an_array_of_features() -> None:
    gappy = X.copy()
    gappy[::7, 1] = np.nan
    assert network().fit(gappy, REAL).score(gappy, REAL) > 0.8


@pytest.mark.parametrize("classes", [[-1, 1], [False, True], [3, 5, 10], ["1", "b"]])
def test_a_single_task_gives_its_classes_back(classes: list[Any]) -> None:
    y = np.array(classes)[np.argmax(X[:, : len(classes)], axis=1)]
    fitted = network().fit(X, y)
    assert list(fitted.classes_) == classes
    assert (fitted.predict(X) == y).mean() > 0.9
    assert fitted.score(X, y) > 0.9
    assert_allclose(np.sum(fitted.predict_proba(X), axis=1), 1, atol=1e-5)


def test_rows_of_no_weight_teach_nothing() -> None:
    weights = np.arange(ROWS) % 2
    spoiled = np.where(weights[:, None] == 1, VALUES, -VALUES)
    fitted = network(validation_fraction=0).fit(X, spoiled, sample_weight=weights)
    assert fitted.score(X, VALUES) > 0.9


def test_clone_pipeline_search_and_pickle() -> None:
    with pytest.raises(NotFittedError):
        clone(network().fit(X, REAL)).predict(X)
    steps = make_pipeline(StandardScaler(), network())
    grid = {"multitasknetwork__lr": np.array([1e-6, 0.02])}
    search = GridSearchCV(steps, grid, cv=2, error_score="raise").fit(X * 50, BINARY)
    assert search.best_params_ == {"multitasknetwork__lr": 0.02}
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))
    assert cross_val_score(network(), X, VALUES[:, 0] > 0, cv=2, scoring="roc_auc").min() > 0.9


def test_the_seed_decides_the_model_and_threads_do_not() -> None:
    first = network().fit(X, REAL).predict(X)
    assert_array_equal(network(n_jobs=2).fit(X, REAL).predict(X), first)
    assert (network(random_state=1).fit(X, REAL).predict(X) != first).any()


def test_the_program_reads_models_from_python(tmp_path: Path) -> None:
    x, y = survey()
    x.to_csv(tmp_path / "x.csv", index=False)
    np.save(tmp_path / "x.npy", X)
    for features, file in [(x, "x.csv"), (X, "x.npy")]:
        fitted = network().fit(features, y)
        fitted.save(tmp_path / "model")
        done = program("predict", tmp_path / "model", tmp_path / file, "--out", tmp_path / "p.npy")
        assert done.returncode == 0, done.stderr
        assert_allclose(np.load(tmp_path / "p.npy"), fitted.model_.predict(features), atol=1e-5)
        loaded = lacuna.MultiTaskNetwork.load(tmp_path / "model")
        assert_array_equal(loaded.predict(features), fitted.predict(features))


def test_python_trains_and_reads_the_programs_models(tmp_path: Path) -> None:
    table = pd.DataFrame(np.column_stack([X, REAL]), columns=list("abcdepqr"))
    table.to_csv(tmp_path / "t.csv", index=False)
    path = tmp_path / "c.yaml"
    path.write_text("data: {table: t.csv}\nheads: {y: {type: regression, columns: [p, q, r]}}")
    program("train", path, "--out", tmp_path / "run", "--set=training.epochs=2", "--threads=1")
    printed = program("predict", tmp_path / "run", tmp_path / "t.csv").stdout
    expected = pd.read_csv(io.StringIO(printed), dtype=np.float32)
    assert_array_equal(lacuna.MultiTaskNetwork.load(tmp_path / "run").predict(table), expected)
    run = lacuna.train(path, overrides={"training.epochs": 2}, threads=1)
    assert_array_equal(run.model.predict(tmp_path / "t.csv"), expected)
    assert run.metrics == json.loads((tmp_path / "run/metrics.json").read_text())


def test_errors_have_the_programs_words(tmp_path: Path) -> None:
    path = tmp_path / "c.yaml"
    path.write_text("data: {table: t.csv}\nheads: {y: {type: binry, columns: [p]}}")
    with pytest.raises(ValueError, match="binary") as raised:
        lacuna.train(path)
    assert program("train", path).stderr == f"error: {raised.value}\n"
    assert isinstance(raised.value, lacuna.Error)


@pytest.mark.parametrize(
    ("x", "y", "parameters", "words"),
    [
        (X, REAL[1:], {}, "same rows"),
        (X[:, 0], REAL, {}, "reshape"),
        (X[:0], REAL[:0], {}, "row|label"),
        (np.full_like(X, np.inf), REAL, {}, "inf"),
        (X, REAL, {"task": "binary"}, "binary"),
        (X, REAL, {"task": ["binary"]}, "1 types, and Y has 3"),
        (X, REAL, {"task": {"z": "binary"}}, "'z'"),
        (X, REAL, {"smiles": "z"}, "'z'"),
        (X, REAL, {"overrides": {"trunk.hiden": 3}}, "hidden"),
        (pd.DataFrame(X), pd.DataFrame(REAL).set_axis(list("aab"), axis=1), {}, "called 'a'"),
        (X, scipy.sparse.coo_array(([1, 1], ([0, 0], [0, 0])), (ROWS, 1)), {}, "stored twice"),
    ],
)
def test_bad_input_is_named(x: Any, y: Any, parameters: dict[str, Any], words: str) -> None:
    with pytest.raises(lacuna.InputError, match=words):
        network(**parameters).fit(x, y)


def test_progress_is_shown(capsys: pytest.CaptureFixture[str]) -> None:
    assert len(lacuna.train(config(), threads=1).history) == 3
    shown = capsys.readouterr()
    assert "epoch 3/3" in shown.err
    assert shown.out == ""


def test_ctrl_c_saves_and_the_run_resumes(tmp_path: Path) -> None:
    def interrupt(epoch: lacuna.Epoch) -> None:
        if epoch.number == 2:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        lacuna.train(config(5), tmp_path, threads=1, progress=interrupt)
    with pytest.raises(lacuna.InputError, match="earlier run"):
        lacuna.train(config(5), tmp_path)
    epochs: list[lacuna.Epoch] = []
    resumed = lacuna.train(config(5), tmp_path, resume=True, threads=1, progress=epochs.append)
    assert [epoch.number for epoch in epochs] == [3, 4, 5]
    unbroken = lacuna.train(config(5), threads=1, progress=False)
    assert_array_equal(resumed.model.predict(X), unbroken.model.predict(X))


def test_other_threads_run_and_can_interrupt_within_an_epoch() -> None:
    long_epoch = {"trunk.hidden": [1024, 1024], "training.batch_size": 1}
    epochs: list[lacuna.Epoch] = []
    endless = config()
    endless["features"]["x"]["file"] = np.tile(X, (200, 1))
    endless["heads"]["y"]["labels"] = np.tile(REAL, (200, 1))
    timer = threading.Timer(1, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        lacuna.train(endless, overrides=long_epoch, threads=1, progress=epochs.append)
    assert epochs == []


@pytest.mark.parametrize("imports", ["torch, lacuna", "lacuna, torch"])
def test_pytorch_keeps_its_threads_and_denormals(imports: str) -> None:
    script = f"""
import {imports}, numpy
torch.set_num_threads(3)
x = torch.randn(512, 64)
before = x @ x.T
lacuna.MultiTaskNetwork(hidden=[256], epochs=1, n_jobs=2).fit(x, x[:, :2]).predict(x)
assert torch.get_num_threads() == 3
assert torch.equal(x @ x.T, before)
assert (torch.full([100000], 1e-30) * 1e-10).count_nonzero() == 100000
assert (numpy.float32(1e-30) * numpy.float32(1e-10)).view(numpy.int32) != 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)

"""TensorBoard's own reader loads the event files of build/lacuna."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

LACUNA = Path(__file__).resolve().parents[2] / "build" / "lacuna"

# An epoch is 8 steps, and only its first has labels for the head `rare`.
CONFIG = """
data: {table: table.csv, split: {type: folds, column: fold, valid: [1], test: []}}
heads:
  common: {type: binary, columns: [sign]}
  rare: {type: regression, columns: [größe]}
trunk: {type: mlp, hidden: [8]}
optimizer: {type: adam, lr: 0.01}
training: {epochs: 4, batch_size: 10, shuffle: false, patience: 0, keep: last}
"""


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    lines = ["a,b,fold,sign,größe"]
    for row, (a, b) in enumerate(np.random.default_rng(0).normal(size=(120, 2))):
        size = a + b if row < 10 or row >= 80 else ""
        lines.append(f"{a},{b},{int(row >= 80)},{int(a > 0)},{size}")
    (tmp_path / "table.csv").write_text("\n".join(lines), encoding="utf-8")
    (tmp_path / "config.yaml").write_text(CONFIG, encoding="utf-8")
    return tmp_path


def train(folder: Path, name: str, *options: str) -> Path:
    command = [str(LACUNA), "train", "config.yaml", "--out", name, *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / name


def load(run: Path) -> Any:
    return EventAccumulator(str(run / "tensorboard"), {"scalars": 0, "histograms": 0}).Reload()


def summaries(run: Path) -> list[tuple[int, bytes]]:
    """Every summary in the files, without the clean-up that TensorBoard would do."""
    return [
        (event.step, event.summary.SerializeToString())
        for path in sorted((run / "tensorboard").iterdir())
        for event in LegacyEventFileLoader(str(path)).Load()
        if event.HasField("summary")
    ]


def test_scalars_agree_with_the_history(folder: Path) -> None:
    run = train(folder, "run")
    events = load(run)
    history = [json.loads(line) for line in (run / "history.jsonl").read_text().splitlines()]
    for tag, expected in {
        "train/objective": [epoch["objective"] for epoch in history],
        "valid/loss": [epoch["valid"]["loss"] for epoch in history],
        "valid/common/roc_auc": [epoch["valid"]["heads"]["common"]["roc_auc"] for epoch in history],
        "valid_tasks/größe/rmse": [epoch["valid"]["heads"]["rare"]["rmse"] for epoch in history],
    }.items():
        assert [point.step for point in events.Scalars(tag)] == [8, 16, 24, 32]
        assert [point.value for point in events.Scalars(tag)] == pytest.approx(expected)
    assert [point.value for point in events.Scalars("step/learning_rate")] == pytest.approx(
        [0.01] * 32
    )


def test_an_absent_gradient_writes_no_point(folder: Path) -> None:
    events = load(train(folder, "run"))
    labelled = [1, 9, 17, 25]
    assert [point.step for point in events.Scalars("presence/rare") if point.value > 0] == labelled
    assert [point.step for point in events.Scalars("gradient_norm/heads.rare.weight")] == labelled
    assert [point.step for point in events.Histograms("gradients/heads.rare.weight")] == [1]
    assert [point.step for point in events.Histograms("gradients/trunk.0.weight")] == [1, 16, 32]


def test_histograms_are_those_of_the_weights_and_gradients(folder: Path) -> None:
    run = train(folder, "run")
    events = load(run)
    weights = load_file(run / "model.safetensors")["trunk.0.weight"].astype(np.float64)
    histogram = events.Histograms("weights/trunk.0.weight")[-1].histogram_value
    counts, edges = np.histogram(weights, bins=30)
    assert histogram.bucket == list(counts)
    assert histogram.bucket_limit == pytest.approx(edges[1:])
    assert histogram.sum == pytest.approx(weights.sum())
    gradients = events.Histograms("gradients/heads.rare.weight")[0].histogram_value
    norm = events.Scalars("gradient_norm/heads.rare.weight")[0].value
    assert gradients.sum_squares == pytest.approx(norm**2, rel=1e-4)


def test_a_resumed_run_has_the_points_of_an_unbroken_one(folder: Path) -> None:
    whole = train(folder, "whole")
    # As after a kill: the events go on beyond the checkpoint, and the last is cut off.
    broken = train(folder, "broken", "--set", "training.epochs=1")
    shutil.copy(broken / "checkpoint.safetensors", folder / "early")
    train(folder, "broken", "--resume", "--set", "training.epochs=3")
    newest = max((broken / "tensorboard").iterdir())
    newest.write_bytes(newest.read_bytes()[:-7])
    shutil.copy(folder / "early", broken / "checkpoint.safetensors")
    train(folder, "broken", "--resume")
    assert summaries(broken) == summaries(whole)
    assert [point.step for point in load(broken).Scalars("step/global_norm")] == [*range(1, 33)]


def test_force_replaces_only_the_events_of_the_run(folder: Path) -> None:
    run = train(folder, "run")
    before = summaries(run)
    (run / "tensorboard" / "notes.txt").write_text("mine")
    train(folder, "run", "--force")
    (run / "tensorboard" / "notes.txt").unlink()
    assert summaries(run) == before

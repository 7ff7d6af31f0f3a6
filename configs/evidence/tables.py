"""Prints the test scores of a sweep's winners as a Markdown table.

usage: python tables.py SWEEP_FOLDER...

A head with many tasks is split into rare and common ones, by their training labels. Otherwise each
task has a column. A cell is the mean over seeds, with the standard deviation.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev
from typing import Any

FEW_TASKS = 12
RARE_BELOW = 100
LEAST_TEST_LABELS = 3
LEAST_TRAINING_LABELS = 10


def main_score(task: dict[str, Any]) -> float:
    metric = "roc_auc" if "positives" in task else "r2" if "r2" in task else "log_loss"
    return float(task[metric])


def scores_of(run: Path) -> dict[str, float]:
    tasks = json.loads((run / "metrics.json").read_text())["test"]["tasks"]
    if len(tasks) <= FEW_TASKS:
        return {name: main_score(task) for name, task in tasks.items()}
    errors = defaultdict(list)
    for task in tasks.values():
        if task["labels"] >= LEAST_TEST_LABELS and task["training_labels"] >= LEAST_TRAINING_LABELS:
            errors["all"].append(task["rmse"])
            errors["rare" if task["training_labels"] < RARE_BELOW else "common"].append(
                task["rmse"]
            )
    return {
        f"{group} ({len(errors[group])})": mean(errors[group])
        for group in ("all", "rare", "common")
    }


def print_table(folder: Path) -> None:
    sweep = json.loads((folder / "sweep.json").read_text())
    winners = [trial for trial in sweep["trials"] if trial["name"] in sweep["winners"]]
    runs = [[scores_of(folder / run) for run in trial["runs"]] for trial in winners]
    columns = list(dict.fromkeys(name for seeds in runs for name in seeds[0]))
    print(f"| {folder.name} | {' | '.join(columns)} |\n|{' --- |' * (1 + len(columns))}")
    for trial, seeds in zip(winners, runs, strict=True):
        cells = [", ".join(f"{key} {value}" for key, value in trial["settings"].items())]
        for name in columns:
            values = [scores[name] for scores in seeds if name in scores]
            cells.append(f"{mean(values):.3f} ± {stdev(values):.3f}" if values else "")
        print(f"| {' | '.join(cells)} |")
    print()


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print_table(Path(argument))

"""Copies x.npz, y.npz and folds.npy with their rows in ten groups of tasks, one after another.

usage: python sort_by_task.py SOURCE_FOLDER TARGET_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from scipy import sparse

GROUPS = 10


def main(source: Path, target: Path) -> None:
    labels = sparse.load_npz(source / "y.npz").tocsr()
    # A row goes with its first task. Rows without a label, which are dropped, may go anywhere.
    first_task = labels.indices[np.minimum(labels.indptr[:-1], labels.nnz - 1)]
    shuffled = np.random.default_rng(0).permutation(labels.shape[0])
    order = shuffled[np.argsort(first_task[shuffled] * GROUPS // labels.shape[1], kind="stable")]
    target.mkdir(parents=True, exist_ok=True)
    sparse.save_npz(target / "x.npz", sparse.load_npz(source / "x.npz").tocsr()[order])
    sparse.save_npz(target / "y.npz", labels[order])
    np.save(target / "folds.npy", np.load(source / "folds.npy")[order])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

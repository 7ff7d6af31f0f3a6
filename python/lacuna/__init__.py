"""Multi-task networks for data in which most labels are missing."""

from lacuna._core import Error, InputError
from lacuna._core import version as __version__
from lacuna._estimator import MultiTaskNetwork
from lacuna._model import DataWarning, Model, Task
from lacuna._training import Epoch, Run, train

__all__ = [
    "DataWarning",
    "Epoch",
    "Error",
    "InputError",
    "Model",
    "MultiTaskNetwork",
    "Run",
    "Task",
    "__version__",
    "train",
]

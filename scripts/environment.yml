# The Python environment for linting, fixtures and benchmarks. See scripts/with-python.
channels: [conda-forge]
dependencies:
  - python=3.12
  - mypy=1.20
  - ruff=0.16
  - numpy
  - onnx
  - onnxruntime
  - pandas
  - scipy
  - scikit-learn
  - pytorch-cpu=2.10
  - safetensors
  - pytest
  - tensorboard
  - pip
  - pybind11
  - scikit-build-core

# The Python environment for linting, fixtures and benchmarks. See scripts/with-python.
channels: [conda-forge]
dependencies:
  - python=3.12
  # From version 22 clang-tidy passes over system headers, which makes it four times as fast.
  - clang-tools=22
  - clang-22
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

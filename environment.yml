# Everything that builds and tests Lacuna, from conda-forge. See docs/install.md.
name: lacuna
channels: [conda-forge]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.22
  - ninja
  - pkg-config
  - onednn=3.*=*omp*
  - tbb-devel
  - libhwy
  - eigen
  - fmt
  - yaml-cpp
  - nlohmann_json
  - cli11
  - fast_float
  - zlib
  - libzip
  - xxhash
  # For the tests
  - gtest
  - gmock
  - rapidcheck

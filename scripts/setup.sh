# shellcheck shell=bash
# Shared by the other scripts, which source it: the packages that the project needs, and the build.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian 12's names.
build_packages=(
  g++ cmake ninja-build pkg-config
  libdnnl-dev ocl-icd-opencl-dev libtbb-dev libeigen3-dev libhwy-dev
  libyaml-cpp-dev nlohmann-json3-dev libcli11-dev libfmt-dev
  zlib1g-dev libzip-dev libxxhash-dev libfast-float-dev
  librdkit-dev libboost-dev libopenmpi-dev openmpi-bin
)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev graphviz chromium)
lint_packages=(clang-format clang-tidy git)

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

say() { echo "==> $*" >&2; }

# install_packages PACKAGE...: installs those that are missing. Without apt it names them.
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "This system has no apt. If a step fails, install its equivalents of: $*"
    return
  fi
  local package missing=() available=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "Packages are missing. As root, run: apt-get update && apt-get install ${missing[*]}"
      exit 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  say "Installing with apt: ${missing[*]}"
  "${apt[@]}" update || say "Some package lists could not be updated."
  for package in "${missing[@]}"; do
    if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
      available+=("$package")
    else
      say "apt has no $package here. If a step fails, install its equivalent."
    fi
  done
  ((${#available[@]} == 0)) || "${apt[@]}" install -y --no-install-recommends "${available[@]}" >&2
}

# configure [CMAKE_OPTION...]: configures build/, keeping the choices of an earlier configuration.
configure() {
  local options=(--log-level=WARNING)
  if [[ ! -f build/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
  fi
  say "Configuring build/"
  cmake -S . -B build "${options[@]}" "$@" >&2
}

# build TARGET...
build() {
  say "Building $*"
  cmake --build build --parallel "$jobs" --target "$@" >&2
}

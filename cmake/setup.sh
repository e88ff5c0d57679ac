#!/usr/bin/env bash
# Installs whatever is missing of the toolchain on Debian 12. Elsewhere, says what to install.
# With --tests, the browser, the reference, the emulator and the MPI that only the tests need, too.
set -euo pipefail

packages=(
  ccache clang-22 clang-format-22 clang-tidy-22 cmake git libcli11-dev libgtest-dev liblapack3
  libmlir-22-dev libprotozero-dev libzstd-dev lld-22 llvm-22-dev llvm-22-tools mlir-22-tools
  ninja-build nlohmann-json3-dev python3-dev python3-venv zlib1g-dev
)
if [[ ${1:-} == --tests ]]; then
  packages+=(
    chromium dpkg-dev file fonts-dejavu-core g++ libclang-22-dev libclang-rt-22-dev
    libopenmpi-dev libstdc++-12-dev-arm64-cross openmpi-bin pkgconf python3-torch qemu-user
  )
fi

is_debian_12() {
  # shellcheck source=/dev/null
  [[ -r /etc/os-release && $(. /etc/os-release && echo "${ID:-} ${VERSION_ID:-}") == "debian 12" ]]
}

check_other_system() {
  local program absent=()
  for program in clang-22 clang++-22 cmake ninja python3; do
    command -v "$program" >/dev/null || absent+=("$program")
  done
  ((${#absent[@]} > 0)) || return 0
  cat >&2 <<END
Not found: ${absent[*]}
Set-up is automatic only on Debian 12. Install Clang, LLD, LLVM and MLIR 22 with their headers and
tools, CMake 3.25, Ninja, Python 3.11, zlib, zstd, LAPACK, nlohmann-json, protozero, CLI11 and
GoogleTest, and try again. The tests also need Chromium, Open MPI, PyTorch, qemu-aarch64 and AArch64's C++
library. Debian calls them:
  ${packages[*]}
END
  return 1
}

install_on_debian() {
  local package missing=() as_root=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get update && apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # An unrelated source that is out of reach fails the update, but need not fail the install.
  "${as_root[@]}" apt-get update -qq || echo "Some package lists were not updated" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

if is_debian_12; then
  install_on_debian
else
  check_other_system
fi

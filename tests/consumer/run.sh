#!/usr/bin/env bash
# Usage: tests/consumer/run.sh BUILD_FOLDER
# Installs a finished build into BUILD_FOLDER/installed, then builds and runs a user's project against it.
set -euo pipefail

build=$(realpath "${1:?usage: $0 BUILD_FOLDER}")
rm -rf "$build/installed" "$build/staged" "$build/consumer"

# Installed in one place and used from another, so that no absolute path can hide in the package.
cmake --install "$build" --prefix "$build/staged" > /dev/null
mv "$build/staged" "$build/installed"

cmake -S "$(dirname "$0")" -B "$build/consumer" -G Ninja -DCMAKE_PREFIX_PATH="$build/installed"
cmake --build "$build/consumer"
ctest --test-dir "$build/consumer" --output-on-failure --no-tests=error

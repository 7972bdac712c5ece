#!/usr/bin/env bash
# Usage: tests/consumer/by_hand.sh SOURCE INCLUDE_FOLDER LIBRARY_FOLDER MATRIX
# Builds the README's example with the README's g++ command, in the current folder, and runs it.
set -euo pipefail

g++ -std=c++20 "$1" -I"$2" -L"$3" -Wl,-rpath,"$3" \
  -lgridkeel_io -lgridkeel_solvers -lgridkeel_sparse -lgridkeel_core -o by_hand
./by_hand "$4" | grep '^converged after'

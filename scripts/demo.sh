#!/usr/bin/env bash
# Usage: scripts/demo.sh
# Builds the apps, runs a small bee colony and reconstructs a small multi-coil scan. Afterwards
# `apps/mri_recon data.h5` works from the repository's root.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

apps=(mri_recon mri_simulate sparse_multiply cg_solve graph_bfs poisson_solve lbfgs_minimize bee_colony
  monte_carlo ray_trace game_of_life heat_flow boids_flock tree_search
  wavelet_transform kmeans_fit gmm_fit bayes_classify train_digits array_sort gridkeel_check)
scan=data/phantom_radial.h5

scripts/install-packages.sh build

# The tests need more packages, so they stay out unless this build folder has them already.
options=(-DGRIDKEEL_APPS=ON)
[[ -e build/tests/CTestTestfile.cmake ]] || options+=(-DGRIDKEEL_TESTS=OFF)
cmake --preset default "${options[@]}"
cmake --build --preset default --target "${apps[@]}"

for app in "${apps[@]}"; do
  ln -sfn "../build/apps/$app" "apps/$app"
done
[[ -e data.h5 || -L data.h5 ]] || ln -s "$scan" data.h5

echo
build/apps/bee_colony --function rastrigin --islands 4

echo
build/apps/mri_recon "$scan"

echo
problem=$(cache_entry build GRIDKEEL_CUDA_PROBLEM)
[[ -z $problem ]] || echo "This is the CPU build: $problem."
[[ data.h5 -ef $scan ]] || echo "data.h5 was here already, and is left as it was."
echo "The picture is $PWD/$(basename "$scan" .h5)_recon.png"
echo "Next, in $PWD: apps/mri_recon data.h5"
echo "Or a sparse solve: apps/cg_solve data/plate.mtx"
echo "Or clusters in a table: apps/kmeans_fit data/pebbles.csv -k 3"

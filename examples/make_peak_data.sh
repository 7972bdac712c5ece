#!/usr/bin/env bash
# Usage: examples/make_peak_data.sh [ROWS] > peak.csv
# Prints a million noisy samples, or ROWS, of the model in peak_fit.cpp with x = 3, 0.4, 2, 6, 0.7.
set -euo pipefail

LC_ALL=C awk -v rows="${1:-1000000}" 'BEGIN {
  srand(1)
  print "t,y"
  for (i = 0; i < rows; i++) {
    t = 10 * i / rows
    noise = 0.2 * (rand() + rand() + rand() - 1.5)  # Its standard deviation is 0.1.
    printf "%.5f,%.5f\n", t, 3 * exp(-0.4 * t) + 2 * exp(-((t - 6) / 0.7) ^ 2 / 2) + noise
  }
}'

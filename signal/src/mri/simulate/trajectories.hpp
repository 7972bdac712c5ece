#pragma once

#include <vector>

#include "gridkeel/signal/mri/simulate.hpp"

namespace gridkeel::mri {

/// How many samples make_trajectory() would give.
double count_samples(const SimulateOptions& options);

/// [sample, axis], shot after shot. Every coordinate is a float's value, so that files hold it exactly.
std::vector<double> make_trajectory(const SimulateOptions& options);

}  // namespace gridkeel::mri

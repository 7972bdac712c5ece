#pragma once

// What --verify does for poisson_solve. The reference is quick here, so it checks the whole result.

#include "poisson/solving.hpp"

namespace gridkeel::apps {

/// No threshold is higher, whatever rounding would excuse: a u of zeros has a residual of 1.
constexpr double loosest_rounding_threshold = 0.1;

/// The relative residual. Where u must have mean zero, its mean over its largest magnitude if that is more.
double verify_poisson(const PoissonInput& input, const HostArray<double>& u);

/// Twice the tolerance, or if that is less, the residual that errors of 16 epsilons in u and f would leave.
/// That grows with the square of the grid's side where u is smooth, so no fixed number serves.
double poisson_threshold(const PoissonInput& input, const HostArray<double>& u, const PoissonMethod& method);

}  // namespace gridkeel::apps

#pragma once

#include "gridkeel/core/linear_operator.hpp"
#include "mri/value.hpp"

namespace gridkeel::mri {

/// Of a Hermitian operator that is not negative, from below and to a few per cent, by Lanczos steps from a
/// fixed start. It does not depend on the data, so a reconstruction stays linear in it.
double largest_eigenvalue(const LinearOperator<Value>& a);

}  // namespace gridkeel::mri

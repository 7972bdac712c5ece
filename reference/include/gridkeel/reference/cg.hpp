#pragma once

#include <functional>

#include "gridkeel/reference/types.hpp"

namespace gridkeel::reference {

/// Exactly `steps` steps of plain conjugate gradients on A x = b from x = 0, for a Hermitian positive
/// definite A given as `apply`. Stops early only when the residual is zero.
Vector conjugate_gradient(const std::function<Vector(const Vector&)>& apply, const Vector& b, int steps);

/// The same with a Hermitian positive definite preconditioner, near the inverse of A.
Vector conjugate_gradient(const std::function<Vector(const Vector&)>& apply,
                          const std::function<Vector(const Vector&)>& precondition, const Vector& b,
                          int steps);

}  // namespace gridkeel::reference

#pragma once

// Runs a pooling forward and backward, and holds it against the reference.

#include "gridkeel/ml/pooling.hpp"
#include "gridkeel/reference/windows.hpp"
#include "windows/planes.hpp"

namespace gridkeel::testing {

struct PoolingCase {
  /// x's.
  Extents extents;
  ml::PoolingOptions options;
  Type type = Type::float32;
  /// A gradient lies as its tensor does.
  Arrangement x = {}, y = {}, indices = {};
  Type index_type = Type::int64;

  reference::Pooling plain() const;
  Extents y_extents() const;
};

std::ostream& operator<<(std::ostream& stream, const PoolingCase& pooling);

/// The maxima with and without their indices, and x's gradient, are exact. `x` holds numbers of the type.
void check_max_pool(const Device& device, const PoolingCase& pooling, const Values& x);
/// Both passes are within a float sum's error, on random values.
void check_average_pool(const Device& device, const PoolingCase& pooling);

/// What an average of `x`, or the gradient for that gradient of y, may be.
Expected expected_average(const PoolingCase& pooling, const Values& x);
Expected expected_average_gradient(const PoolingCase& pooling, const Values& y_gradient);

}  // namespace gridkeel::testing

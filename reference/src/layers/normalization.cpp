#include "gridkeel/reference/layers/normalization.hpp"

#include <algorithm>
#include <limits>

#include "../require.hpp"
#include "gridkeel/reference/layers/elementwise.hpp"

namespace gridkeel::reference::layers {
namespace {

/// The places of the elements that differ along one axis alone.
using Line = std::vector<std::int64_t>;

template <class Visit>
void for_each_line(const Shape& shape, int axis, const Visit& visit) {
  const std::int64_t at = axis < 0 ? axis + std::ssize(shape) : axis, length = shape.at(at);
  const std::int64_t stride = size_of({shape.begin() + at + 1, shape.end()}), size = size_of(shape);
  Line line(length);
  for (std::int64_t block = 0; block < size; block += length * stride) {
    for (std::int64_t first = block; first < block + stride; ++first) {
      for (std::int64_t i = 0; i < length; ++i) line[i] = first + i * stride;
      visit(line);
    }
  }
}

/// sum exp(x) = exp(peak) total.
struct Exponentials {
  double peak = -std::numeric_limits<double>::infinity();
  Inexact total;
};

Exponentials exponentials(const Array& x, const Line& line) {
  Exponentials result;
  for (const std::int64_t i : line) result.peak = std::max(result.peak, x[i].value);
  Sum sum;
  for (const std::int64_t i : line) sum += exp(x[i] - result.peak);
  result.total = sum.total();
  return result;
}

/// Before the weight and the bias, with each run's factor 1 / sqrt(mean(d^2) + epsilon).
struct Standardized {
  Array values;
  std::vector<Inexact> factors = {};
};

Standardized standardize(const Norm& norm, const Array& x) {
  Standardized result{x};
  Array& d = result.values;
  for (std::int64_t first = 0; first < x.size(); first += norm.run) {
    const std::int64_t end = first + norm.run;
    Sum sum, squares;
    for (std::int64_t i = first; i < end; ++i) sum += x[i];
    const Inexact mean = norm.centred ? sum.mean() : 0;
    for (std::int64_t i = first; i < end; ++i) {
      d[i] = x[i] - mean;
      squares += d[i] * d[i];
    }
    result.factors.push_back(1 / sqrt(squares.mean() + norm.epsilon));
    for (std::int64_t i = first; i < end; ++i) d[i] = d[i] * result.factors.back();
  }
  return result;
}

Inexact dot(const Array& a, const Array& b) {
  require_size("a factor", b.size(), a.size());
  Sum sum;
  for (std::int64_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum.total();
}

}  // namespace

Array softmax(Array x, int axis) {
  for_each_line(x.shape, axis, [&](const Line& line) {
    const auto [peak, total] = exponentials(x, line);
    for (const std::int64_t i : line) x[i] = exp(x[i] - peak) / total;
  });
  return x;
}

// y (g - g . y)
Array softmax_backward(Array y, const Array& gradient, int axis) {
  for_each_line(y.shape, axis, [&](const Line& line) {
    Sum sum;
    for (const std::int64_t i : line) sum += gradient[i] * y[i];
    const Inexact total = sum.total();
    for (const std::int64_t i : line) y[i] = y[i] * (gradient[i] - total);
  });
  return y;
}

Array log_softmax(Array x, int axis) {
  for_each_line(x.shape, axis, [&](const Line& line) {
    const auto [peak, total] = exponentials(x, line);
    const Inexact log_sum = peak + log(total);
    for (const std::int64_t i : line) x[i] = x[i] - log_sum;
  });
  return x;
}

// g - exp(y) sum g
Array log_softmax_backward(Array y, const Array& gradient, int axis) {
  for_each_line(y.shape, axis, [&](const Line& line) {
    Sum sum;
    for (const std::int64_t i : line) sum += gradient[i];
    const Inexact total = sum.total();
    for (const std::int64_t i : line) y[i] = gradient[i] - exp(y[i]) * total;
  });
  return y;
}

Array normalize(const Norm& norm, const Array& x, const Array& weight, const Array& bias) {
  return add(multiply(standardize(norm, x).values, weight, x.shape), bias, x.shape);
}

// factor (g - mean(g) - z mean(g z)), for the standardized z and the gradient g by it.
Arrays normalize_backward(const Norm& norm, const Array& x, const Array& weight, const Array& bias,
                          const Array& gradient) {
  const auto [z, factors] = standardize(norm, x);
  Arrays by = multiply_backward(z, weight, gradient);
  Array& g = by[0];
  for (std::int64_t first = 0; first < x.size(); first += norm.run) {
    const std::int64_t end = first + norm.run;
    Sum sum, products;
    for (std::int64_t i = first; i < end; ++i) {
      sum += g[i];
      products += g[i] * z[i];
    }
    const Inexact mean = norm.centred ? sum.mean() : 0, along = products.mean();
    const Inexact factor = factors[first / norm.run];
    for (std::int64_t i = first; i < end; ++i) g[i] = factor * (g[i] - mean - z[i] * along);
  }
  by.push_back(sum_to(gradient, bias.shape));
  return by;
}

Array unit_product(const Array& matrix, const Array& vector, double epsilon) {
  Array product = times_transpose(vector, matrix);
  Inexact length = sqrt(dot(product, product));
  length.value = std::max(length.value, epsilon);
  for (Inexact& value : product.values) value = value / length;
  return product;
}

Inexact singular_value(const Array& weight, const Array& u, const Array& v) {
  return dot(u, times_transpose(v, weight));
}

Array spectral_norm(Array weight, const Array& u, const Array& v) {
  const Inexact sigma = singular_value(weight, u, v);
  for (Inexact& value : weight.values) value = value / sigma;
  return weight;
}

// (G - (G . W / sigma) u v') / sigma
Array spectral_norm_backward(const Array& weight, const Array& u, const Array& v, Array gradient) {
  const Inexact sigma = singular_value(weight, u, v), along = dot(gradient, weight) / sigma;
  for (std::int64_t i = 0; i < gradient.size(); ++i) {
    gradient[i] = (gradient[i] - along * u[i / v.size()] * v[i % v.size()]) / sigma;
  }
  return gradient;
}

}  // namespace gridkeel::reference::layers

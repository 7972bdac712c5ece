#include "gridkeel/reference/compare.hpp"

#include <algorithm>
#include <cmath>

#include "require.hpp"

namespace gridkeel::reference {
namespace {

/// What to divide by so that squares neither overflow nor vanish: the largest part, or 1 if there is none.
double scale_of(const Vector& values) {
  double largest = 0;
  for (const Complex& value : values) {
    largest = std::max({largest, std::abs(value.real()), std::abs(value.imag())});
  }
  return largest > 0 ? largest : 1;
}

/// |values| / scale_of(values), entry by entry.
Vector scaled_magnitudes(const Vector& values) {
  const double scale = scale_of(values);
  Vector result;
  result.reserve(values.size());
  for (const Complex& value : values) result.emplace_back(std::sqrt(std::norm(value / scale)));
  return result;
}

double norm(const Vector& values) {
  const double scale = scale_of(values);
  double sum = 0;
  for (const Complex& value : values) sum += std::norm(value / scale);
  return scale * std::sqrt(sum);
}

}  // namespace

double relative_error(const Vector& actual, const Vector& expected) {
  require_size("actual", actual.size(), expected.size());
  const double scale = scale_of(expected);
  Vector difference(actual.size());
  double expected_squares = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    difference[i] = (actual[i] - expected[i]) / scale;
    expected_squares += std::norm(expected[i] / scale);
  }
  const double distance = norm(difference);
  return distance == 0 ? 0 : distance / std::sqrt(expected_squares);
}

double magnitude_error_up_to_scale(const Vector& actual, const Vector& expected) {
  require_size("actual", actual.size(), expected.size());
  Vector a = scaled_magnitudes(actual);
  const Vector e = scaled_magnitudes(expected);

  // Least squares: s = a.e / a.a.
  double a_dot_e = 0;
  double a_dot_a = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    a_dot_e += a[i].real() * e[i].real();
    a_dot_a += a[i].real() * a[i].real();
  }
  const double best_scale = a_dot_a == 0 ? 0 : a_dot_e / a_dot_a;
  for (Complex& value : a) value *= best_scale;
  return relative_error(a, e);
}

}  // namespace gridkeel::reference

#include "gridkeel/reference/cg.hpp"

#include "require.hpp"

namespace gridkeel::reference {
namespace {

/// Re(a^H b), which is all of it for the two products that CG takes.
double real_dot(const Vector& a, const Vector& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i].real() * b[i].real() + a[i].imag() * b[i].imag();
  return sum;
}

}  // namespace

Vector conjugate_gradient(const std::function<Vector(const Vector&)>& apply, const Vector& b, int steps) {
  if (steps < 0) throw std::invalid_argument("reference: CG cannot take " + std::to_string(steps) + " steps");
  Vector x(b.size());
  Vector r = b;
  Vector p = b;
  double r_dot_r = real_dot(r, r);
  for (int step = 0; step < steps && r_dot_r != 0; ++step) {
    const Vector q = apply(p);
    require_size("the operator's result", q.size(), b.size());

    const double alpha = r_dot_r / real_dot(p, q);
    for (std::size_t i = 0; i < b.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }

    const double previous = r_dot_r;
    r_dot_r = real_dot(r, r);
    const double beta = r_dot_r / previous;
    for (std::size_t i = 0; i < b.size(); ++i) p[i] = r[i] + beta * p[i];
  }
  return x;
}

}  // namespace gridkeel::reference

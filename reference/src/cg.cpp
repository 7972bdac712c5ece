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
  return conjugate_gradient(apply, [](const Vector& r) { return r; }, b, steps);
}

Vector conjugate_gradient(const std::function<Vector(const Vector&)>& apply,
                          const std::function<Vector(const Vector&)>& precondition, const Vector& b,
                          int steps) {
  if (steps < 0) throw std::invalid_argument("reference: CG cannot take " + std::to_string(steps) + " steps");
  Vector x(b.size());
  Vector r = b;
  Vector p(b.size());
  double r_dot_z = 0;
  for (int step = 0; step < steps; ++step) {
    const Vector z = precondition(r);
    require_size("the preconditioner's result", z.size(), b.size());
    const double previous = r_dot_z;
    r_dot_z = real_dot(r, z);
    if (r_dot_z == 0) break;
    const double beta = step == 0 ? 0 : r_dot_z / previous;
    for (std::size_t i = 0; i < b.size(); ++i) p[i] = z[i] + beta * p[i];

    const Vector q = apply(p);
    require_size("the operator's result", q.size(), b.size());
    const double alpha = r_dot_z / real_dot(p, q);
    for (std::size_t i = 0; i < b.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
  }
  return x;
}

}  // namespace gridkeel::reference

#include "gridkeel/reference/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "gridkeel/reference/compare.hpp"
#include "require.hpp"

namespace gridkeel::reference {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double dot(const Reals& a, const Reals& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// a + factor b
Reals add(Reals a, double factor, const Reals& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

Reals times(double factor, const Reals& a) { return add(Reals(a.size()), factor, a); }

/// B <- B - (B s)(B s)' / s'B s + y y' / s'y, kept as its terms.
class Hessian {
 public:
  explicit Hessian(const QuasiNewton& model) : gamma_(model.gamma) {
    for (std::size_t k = 0; k < model.steps.size(); ++k) {
      const Reals bent = (*this)(model.steps[k]);
      terms_.emplace_back(-1 / dot(model.steps[k], bent), bent);
      terms_.emplace_back(1 / dot(model.steps[k], model.changes[k]), model.changes[k]);
    }
  }

  Reals operator()(const Reals& v) const {
    Reals result = times(1 / gamma_, v);
    for (const auto& [weight, term] : terms_) result = add(std::move(result), weight * dot(term, v), term);
    return result;
  }

 private:
  double gamma_;
  std::vector<std::pair<double, Reals>> terms_;
};

/// Conjugate gradients on B z = b over the free variables. B is the identity but for a low rank, so few steps
/// do.
Reals solve_free(const Hessian& hessian, const std::vector<bool>& is_free, const Reals& b) {
  const auto restricted = [&](Reals v) {
    for (std::size_t i = 0; i < v.size(); ++i) v[i] = is_free[i] ? v[i] : 0;
    return v;
  };
  Reals z(b.size());
  Reals r = restricted(b);
  Reals p = r;
  const double enough = 1e-30 * dot(r, r);
  for (int step = 0; step < 1000 && dot(r, r) > enough; ++step) {
    const Reals q = restricted(hessian(p));
    const double before = dot(r, r);
    const double length = before / dot(p, q);
    z = add(z, length, p);
    r = add(r, -length, q);
    p = add(r, dot(r, r) / before, p);
  }
  return z;
}

}  // namespace

Reals lbfgs_direction(const QuasiNewton& model, const Reals& g) {
  const auto& s = model.steps;
  const auto& y = model.changes;
  require_size("the list of changes", y.size(), s.size());
  Reals alpha(s.size());
  Reals q = g;
  for (std::size_t k = s.size(); k-- > 0;) {
    alpha[k] = dot(s[k], q) / dot(s[k], y[k]);
    q = add(std::move(q), -alpha[k], y[k]);
  }
  q = times(model.gamma, q);
  for (std::size_t k = 0; k < s.size(); ++k) q = add(q, alpha[k] - dot(y[k], q) / dot(s[k], y[k]), s[k]);
  return times(-1, q);
}

Reals cauchy_point(const QuasiNewton& model, const Reals& x, const Reals& g, const Reals& lower,
                   const Reals& upper) {
  const std::size_t n = x.size();
  require_size("the gradient", g.size(), n);
  require_size("the lower bound", lower.size(), n);
  require_size("the upper bound", upper.size(), n);
  const auto goal = [&](std::size_t i) { return g[i] < 0 ? upper[i] : lower[i]; };
  Reals breakpoints(n);
  for (std::size_t i = 0; i < n; ++i) breakpoints[i] = g[i] == 0 ? infinity : (x[i] - goal(i)) / g[i];
  const auto point_at = [&](double t) {
    Reals point(n);
    for (std::size_t i = 0; i < n; ++i) point[i] = breakpoints[i] <= t ? goal(i) : x[i] - t * g[i];
    return point;
  };

  const Hessian hessian(model);
  for (double t = 0;;) {
    Reals d(n);
    double next = infinity;
    for (std::size_t i = 0; i < n; ++i) {
      if (breakpoints[i] <= t) continue;
      d[i] = -g[i];
      next = std::min(next, breakpoints[i]);
    }
    const Reals bent = hessian(d);
    const double slope = dot(g, d) + dot(add(point_at(t), -1, x), bent);
    if (slope >= 0) return point_at(t);
    const double best = t - slope / dot(d, bent);
    if (!(best >= next)) return point_at(best);
    t = next;
  }
}

Reals lbfgs_b_target(const QuasiNewton& model, const Reals& x, const Reals& g, const Reals& lower,
                     const Reals& upper) {
  const Reals cauchy = cauchy_point(model, x, g, lower, upper);
  std::vector<bool> is_free(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) is_free[i] = lower[i] < cauchy[i] && cauchy[i] < upper[i];
  const Hessian hessian(model);
  const Reals onward = solve_free(hessian, is_free, times(-1, add(g, 1, hessian(add(cauchy, -1, x)))));

  Reals projected(x.size());
  double share = 1;
  for (std::size_t i = 0; i < x.size(); ++i) {
    projected[i] = std::clamp(cauchy[i] + onward[i], lower[i], upper[i]);
    if (projected[i] != cauchy[i] + onward[i])
      share = std::min(share, (projected[i] - cauchy[i]) / onward[i]);
  }
  return dot(g, add(projected, -1, x)) < 0 ? projected : add(cauchy, share, onward);
}

LbfgsAudit::LbfgsAudit(std::size_t history, Reals lower, Reals upper)
    : history_(history), lower_(std::move(lower)), upper_(std::move(upper)) {}

void LbfgsAudit::evaluated(const Reals& x, const Reals& g) {
  last_x_ = x;
  last_g_ = g;
  if (!x_.empty()) {
    if (!std::exchange(compared_, true)) compare(x);
    return;
  }
  x_ = x;
  g_ = g;
  Reals movable = g;
  for (std::size_t i = 0; i < lower_.size(); ++i) {
    if (x[i] == (g[i] < 0 ? upper_[i] : lower_[i])) movable[i] = 0;
  }
  model_.gamma = 1 / std::sqrt(dot(movable, movable));
}

void LbfgsAudit::compare(const Reals& trial) {
  const Reals expected = lower_.empty() ? lbfgs_direction(model_, g_)
                                        : add(lbfgs_b_target(model_, x_, g_, lower_, upper_), -1, x_);
  const double error = relative_error(add(trial, -1, x_), expected);
  if (std::isnan(error) || error > error_) error_ = error;
}

void LbfgsAudit::accepted() {
  const Reals s = add(last_x_, -1, x_);
  const Reals y = add(last_g_, -1, g_);
  x_ = last_x_;
  g_ = last_g_;
  compared_ = false;
  if (dot(s, y) <= 0) return;
  if (model_.steps.size() == history_) {
    model_.steps.erase(model_.steps.begin());
    model_.changes.erase(model_.changes.begin());
  }
  model_.steps.push_back(s);
  model_.changes.push_back(y);
  model_.gamma = dot(s, y) / dot(y, y);
}

}  // namespace gridkeel::reference

#include <string>

#include "optimize/box.hpp"
#include "optimize/refusals.hpp"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

template <class T>
GK_HD bool is_interval(T lower, T upper) {
  return lower <= upper && lower < infinity && upper > -infinity;
}

/// i for a variable that must be refused, else the size.
template <class T>
struct FindOffender {
  Box<T> box;
  Span<const T> x;

  GK_HD Index operator()(Index i) const {
    const bool finite = !std::isnan(x[i]) && std::isfinite(box.clamp(i, x[i]));
    return finite && is_interval(box.lower(i), box.upper(i)) ? x.size() : i;
  }
};

template <class T>
struct Project {
  Box<T> box;
  Span<const T> x;
  Span<T> nearest;

  GK_HD void operator()(Index i) const { nearest[i] = box.clamp(i, x[i]); }
};

template <class T>
struct FreeGradient {
  Box<T> box;
  Span<const T> x, g;

  GK_HD double operator()(Index i) const { return box.free_gradient(i, x[i], g[i]); }
};

template <class T>
struct StoreFreeGradient {
  FreeGradient<T> size;
  Span<T> sizes;

  GK_HD void operator()(Index i) const { sizes[i] = static_cast<T>(size(i)); }
};

template <class T>
const T* checked_array(const Device& device, const Bound<T>& bound, Span<const T> x,
                       const std::string& what) {
  if (!bound.is_array()) return nullptr;
  detail::check_span(device, bound.array(), x.size(), what);
  detail::check_disjoint(bound.array(), x, what + " and x");
  return bound.array().data();
}

}  // namespace

template <class T>
Box<T> BoxOps<T>::checked(Totals& totals, const Bounds<T>& bounds, Span<const T> x, std::string_view caller) {
  const Device& device = totals.device();
  const std::string name(caller);
  detail::check_span(device, x, name + ": x");
  const Box<T> box{checked_array(device, bounds.lower, x, name + ": the lower bounds"),
                   checked_array(device, bounds.upper, x, name + ": the upper bounds"), bounds.lower.number(),
                   bounds.upper.number()};
  const Index i = totals.reduce(x.size(), x.size(), Minimum{}, FindOffender<T>{box, x});
  if (i == x.size()) return box;

  const auto entry = [&](const Bound<T>& bound) {
    return bound.is_array() ? download(device, bound.array().subspan(i, 1)).front() : bound.number();
  };
  const T lower = entry(bounds.lower);
  const T upper = entry(bounds.upper);
  if (!is_interval(lower, upper)) refuse_bounds(caller, i, lower, upper);
  refuse_start(caller, i, entry(x), "finite");
}

template <class T>
void BoxOps<T>::project(const Device& device, const Box<T>& box, Span<const T> x, Span<T> nearest) {
  for_each(device, x.size(), Project<T>{box, x, nearest});
}

template <class T>
void BoxOps<T>::free_gradient(const Device& device, const Box<T>& box, Span<const T> x, Span<const T> g,
                              Span<T> sizes) {
  for_each(device, x.size(), StoreFreeGradient<T>{{box, x, g}, sizes});
}

template <class T>
double BoxOps<T>::gradient_norm(Totals& totals, const Box<T>& box, Span<const T> x, Span<const T> g) {
  return totals.reduce(x.size(), 0.0, Maximum{}, FreeGradient<T>{box, x, g});
}

template struct BoxOps<float>;
template struct BoxOps<double>;

}  // namespace gridkeel::solvers

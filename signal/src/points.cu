#include <cfloat>
#include <string>

#include "gridkeel/core/error.hpp"
#include "gridkeel/core/reduce.cuh"
#include "points.hpp"

namespace gridkeel::signal {
namespace {

template <class Coordinate>
struct IndexIfNotFinite {
  Span<const Coordinate> values;
  GK_HD Index operator()(Index i) const {
    return std::fabs(static_cast<double>(values[i])) <= DBL_MAX ? -1 : i;
  }
};

}  // namespace

template <class Coordinate>
Index count_points(const Device& device, const GridShape& shape, Span<const Coordinate> points) {
  if (shape.rank() == 0) throw InvalidArgument("the image's shape has no axes");
  detail::check_span(device, points, "the array of points");
  const Index count = detail::count_arrays(points.size(), shape.rank(), "the array of points");
  const Index bad =
      transform_reduce(device, points.size(), Index{-1}, Maximum{}, IndexIfNotFinite<Coordinate>{points});
  if (bad >= 0) throw InvalidArgument("point " + std::to_string(bad / shape.rank()) + " is NaN or infinite");
  return count;
}

template Index count_points(const Device&, const GridShape&, Span<const float>);
template Index count_points(const Device&, const GridShape&, Span<const double>);

}  // namespace gridkeel::signal

#include "windows/pooling_checks.hpp"

#include <cmath>

namespace gridkeel::testing {
namespace {

/// Either pass adds up a window's number of terms at most, and may round a reciprocal and its products.
Expected within_sum_error(const PoolingCase& pooling, const Values& input,
                          Values (*pass)(const reference::Pooling&, const Values&)) {
  const reference::Pooling layer = pooling.plain();
  Index taps = 1;
  for (const reference::WindowAxis& axis : layer.axes) taps *= axis.taps;
  Expected expected{pass(layer, input), pass(layer, magnitudes(input))};
  for (double& error : expected.errors) error = std::abs(error) * (taps + 2) * unit_roundoff(Type::float32);
  return expected;
}

}  // namespace

reference::Pooling PoolingCase::plain() const {
  reference::Pooling layer{
      extents[0] * extents[1], {}, options.ceil_mode, options.count_padding, options.divisor};
  for (std::size_t axis = 0; axis + 2 < extents.size(); ++axis) {
    const Index padding = entry(options.padding, axis);
    layer.axes.push_back({extents[axis + 2], entry(options.window, axis),
                          entry(options.stride.empty() ? options.window : options.stride, axis), padding,
                          padding, entry(options.dilation, axis)});
  }
  return layer;
}

Extents PoolingCase::y_extents() const {
  Extents result{extents[0], extents[1]};
  for (const reference::WindowAxis& axis : plain().axes) {
    result.push_back(reference::output_extent(axis, options.ceil_mode));
  }
  return result;
}

std::ostream& operator<<(std::ostream& stream, const PoolingCase& pooling) {
  using Catch::Detail::stringify;
  const ml::PoolingOptions& options = pooling.options;
  stream << name_of(pooling.type) << " " << stringify(pooling.extents) << ", window "
         << stringify(options.window) << ", stride " << stringify(options.stride) << ", padding "
         << stringify(options.padding) << (options.count_padding ? "" : " not counted") << ", dilation "
         << stringify(options.dilation) << (options.ceil_mode ? ", ceil mode" : "");
  if (options.divisor) stream << ", divisor " << *options.divisor;
  return stream << "\nx: " << pooling.x << "\ny: " << pooling.y
                << "\nindices: " << name_of(pooling.index_type) << ", " << pooling.indices;
}

void check_max_pool(const Device& device, const PoolingCase& pooling, const Values& x) {
  CAPTURE(device, pooling);
  const Extents y_extents = pooling.y_extents();
  REQUIRE(ml::pooling_extents(pooling.extents, pooling.options) == y_extents);
  const reference::Maxima maxima = reference::max_pool(pooling.plain(), x);
  const Planes input(device, pooling.type, pooling.extents, x, pooling.x);
  const Planes alone(device, pooling.type, y_extents, {}, pooling.y),
      y(device, pooling.type, y_extents, {}, pooling.y);
  // Blank memory would read as -1, which is an index.
  const Planes indices(device, pooling.index_type, y_extents, Values(count_of(y_extents), -2),
                       pooling.indices);
  ml::max_pool(device, input.view(), alone.view(), pooling.options);
  ml::max_pool(device, input.view(), y.view(), pooling.options, indices.view());
  check_equal(alone.read(), maxima.values);
  check_equal(y.read(), maxima.values);
  check_equal(indices.read(), {maxima.places.begin(), maxima.places.end()});

  // Their sums do not fit in BFloat16's digits.
  const Values gradient = Random(1).whole(count_of(y_extents), -255, 255);
  const Planes y_gradient(device, pooling.type, y_extents, gradient, pooling.y);
  const Planes by_x(device, pooling.type, pooling.extents, {}, pooling.x);
  ml::max_pool_backward(device, indices.view(), y_gradient.view(), by_x.view(), pooling.options);
  INFO("x's gradient");
  check_equal(by_x.read(), all_rounded(pooling.type, reference::max_pool_gradient(pooling.plain(),
                                                                                  maxima.places, gradient)));
}

Expected expected_average(const PoolingCase& pooling, const Values& x) {
  return within_sum_error(pooling, x, reference::average_pool);
}

Expected expected_average_gradient(const PoolingCase& pooling, const Values& y_gradient) {
  return within_sum_error(pooling, y_gradient, reference::average_pool_gradient);
}

void check_average_pool(const Device& device, const PoolingCase& pooling) {
  CAPTURE(device, pooling);
  const Extents y_extents = pooling.y_extents();
  Random random(2);
  const Values x = all_rounded(pooling.type, random.uniform(count_of(pooling.extents)));
  const Values gradient = all_rounded(pooling.type, random.uniform(count_of(y_extents)));
  const Planes input(device, pooling.type, pooling.extents, x, pooling.x),
      y(device, pooling.type, y_extents, {}, pooling.y);
  ml::average_pool(device, input.view(), y.view(), pooling.options);
  check_close("y", y.read(), expected_average(pooling, x), pooling.type);

  const Planes y_gradient(device, pooling.type, y_extents, gradient, pooling.y);
  const Planes by_x(device, pooling.type, pooling.extents, {}, pooling.x);
  ml::average_pool_backward(device, y_gradient.view(), by_x.view(), pooling.options);
  check_close("x's gradient", by_x.read(), expected_average_gradient(pooling, gradient), pooling.type);
}

}  // namespace gridkeel::testing

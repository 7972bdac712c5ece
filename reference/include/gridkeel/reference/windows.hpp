#pragma once

// Convolution and pooling along any number of axes. Arrays are in C order.

#include <cstdint>
#include <optional>
#include <vector>

namespace gridkeel::reference {

/// At output o, tap t of the window lies over input o stride - padding_before + t dilation.
struct WindowAxis {
  std::int64_t input = 1, taps = 1, stride = 1, padding_before = 0, padding_after = 0, dilation = 1;
};

/// How many windows fit in the padded input. With `ceil_mode` one more may overhang it, if it starts before
/// the input's end.
std::int64_t output_extent(const WindowAxis& axis, bool ceil_mode = false);

/// x is [batch, channels, inputs...], the weight [filters, channels / groups, taps...], the bias [filters]
/// and y [batch, filters, outputs...].
struct Convolution {
  std::int64_t batch = 1, channels = 1, filters = 1, groups = 1;
  std::vector<WindowAxis> axes;
};

/// An empty bias is zero.
std::vector<double> convolution(const Convolution& layer, const std::vector<double>& x,
                                const std::vector<double>& weight, const std::vector<double>& bias = {});
std::vector<double> convolution_x_gradient(const Convolution& layer, const std::vector<double>& weight,
                                           const std::vector<double>& y_gradient);
std::vector<double> convolution_weight_gradient(const Convolution& layer, const std::vector<double>& x,
                                                const std::vector<double>& y_gradient);
std::vector<double> convolution_bias_gradient(const Convolution& layer,
                                              const std::vector<double>& y_gradient);

/// x is [planes, inputs...] and y [planes, outputs...].
struct Pooling {
  std::int64_t planes = 1;
  std::vector<WindowAxis> axes;
  bool ceil_mode = false;
  /// An average divides by `divisor`, or by how many taps lie over the input and, if it counts, the padding.
  bool count_padding = true;
  std::optional<std::int64_t> divisor = {};
};

struct Maxima {
  std::vector<double> values;
  /// In the plane: the first of equals, or the last NaN. A window that misses x has -infinity and -1.
  std::vector<std::int64_t> places;
};

Maxima max_pool(const Pooling& layer, const std::vector<double>& x);
std::vector<double> max_pool_gradient(const Pooling& layer, const std::vector<std::int64_t>& places,
                                      const std::vector<double>& y_gradient);
std::vector<double> average_pool(const Pooling& layer, const std::vector<double>& x);
std::vector<double> average_pool_gradient(const Pooling& layer, const std::vector<double>& y_gradient);

}  // namespace gridkeel::reference

#include "gridkeel/reference/windows.hpp"

#include <cmath>
#include <limits>

#include "require.hpp"

namespace gridkeel::reference {
namespace {

using Values = std::vector<double>;

/// At this output, this tap lies over this input. Each is a place in C order.
struct Overlap {
  std::int64_t output, tap, input;
};

struct Plane {
  std::int64_t inputs = 1, taps = 1, outputs = 1;
  /// Those of one output come in the order of their inputs.
  std::vector<Overlap> overlaps{{0, 0, 0}};
};

Plane plane_of(const std::vector<WindowAxis>& axes, bool ceil_mode = false) {
  Plane plane;
  for (const WindowAxis& axis : axes) {
    const std::int64_t outputs = output_extent(axis, ceil_mode);
    if (outputs < 1) throw std::invalid_argument("reference: the window does not fit in the padded input");
    std::vector<Overlap> overlaps;
    for (const Overlap& outer : plane.overlaps) {
      for (std::int64_t o = 0; o < outputs; ++o) {
        for (std::int64_t t = 0; t < axis.taps; ++t) {
          const std::int64_t i = o * axis.stride - axis.padding_before + t * axis.dilation;
          if (i < 0 || i >= axis.input) continue;
          overlaps.push_back(
              {outer.output * outputs + o, outer.tap * axis.taps + t, outer.input * axis.input + i});
        }
      }
    }
    plane = {plane.inputs * axis.input, plane.taps * axis.taps, plane.outputs * outputs, std::move(overlaps)};
  }
  return plane;
}

/// The products that a convolution adds up.
class Terms {
 public:
  explicit Terms(const Convolution& layer) : layer_(layer), plane_(plane_of(layer.axes)) {
    if (layer.groups < 1 || layer.channels % layer.groups != 0 || layer.filters % layer.groups != 0) {
      throw std::invalid_argument("reference: the groups do not divide the channels and the filters");
    }
  }

  std::int64_t outputs() const { return plane_.outputs; }
  std::int64_t x_size() const { return layer_.batch * layer_.channels * plane_.inputs; }
  std::int64_t weight_size() const { return layer_.filters * layer_.channels / layer_.groups * plane_.taps; }
  std::int64_t y_size() const { return layer_.batch * layer_.filters * plane_.outputs; }

  /// Calls visit(i, j, k) for each term weight[j] x[i] of y[k].
  template <class Visit>
  void for_each(const Visit& visit) const {
    const std::int64_t channels = layer_.channels / layer_.groups, filters = layer_.filters / layer_.groups;
    for (std::int64_t n = 0; n < layer_.batch; ++n) {
      for (std::int64_t f = 0; f < layer_.filters; ++f) {
        for (std::int64_t c = 0; c < channels; ++c) {
          const std::int64_t x = (n * layer_.channels + f / filters * channels + c) * plane_.inputs;
          const std::int64_t weight = (f * channels + c) * plane_.taps;
          const std::int64_t y = (n * layer_.filters + f) * plane_.outputs;
          for (const Overlap& at : plane_.overlaps) visit(x + at.input, weight + at.tap, y + at.output);
        }
      }
    }
  }

 private:
  Convolution layer_;
  Plane plane_;
};

/// What the average at each output of a plane divides by.
Values divisors(const Pooling& layer) {
  Values counts{1};
  for (const WindowAxis& axis : layer.axes) {
    const std::int64_t first = layer.count_padding ? -axis.padding_before : 0;
    const std::int64_t end = axis.input + (layer.count_padding ? axis.padding_after : 0);
    Values next;
    for (const double outer : counts) {
      for (std::int64_t o = 0; o < output_extent(axis, layer.ceil_mode); ++o) {
        std::int64_t count = 0;
        for (std::int64_t t = 0; t < axis.taps; ++t) {
          const std::int64_t i = o * axis.stride - axis.padding_before + t * axis.dilation;
          count += i >= first && i < end;
        }
        next.push_back(outer * count);
      }
    }
    counts = std::move(next);
  }
  return layer.divisor ? Values(counts.size(), *layer.divisor) : counts;
}

}  // namespace

std::int64_t output_extent(const WindowAxis& axis, bool ceil_mode) {
  if (axis.stride < 1) throw std::invalid_argument("reference: a stride is at least 1");
  // How far the first window can move and still fit.
  const std::int64_t room =
      axis.padding_before + axis.input + axis.padding_after - ((axis.taps - 1) * axis.dilation + 1);
  const std::int64_t fitting = room < 0 ? 0 : room / axis.stride + 1;
  const std::int64_t next_start = fitting * axis.stride;
  const bool one_more = next_start < room + axis.stride && next_start < axis.padding_before + axis.input;
  return fitting + (ceil_mode && one_more ? 1 : 0);
}

Values convolution(const Convolution& layer, const Values& x, const Values& weight, const Values& bias) {
  const Terms terms(layer);
  require_size("x", x.size(), terms.x_size());
  require_size("the weight", weight.size(), terms.weight_size());
  Values y(terms.y_size());
  if (!bias.empty()) {
    require_size("the bias", bias.size(), layer.filters);
    for (std::int64_t k = 0; k < terms.y_size(); ++k) y[k] = bias[k / terms.outputs() % layer.filters];
  }
  terms.for_each([&](std::int64_t i, std::int64_t j, std::int64_t k) { y[k] += weight[j] * x[i]; });
  return y;
}

Values convolution_x_gradient(const Convolution& layer, const Values& weight, const Values& y_gradient) {
  const Terms terms(layer);
  require_size("the weight", weight.size(), terms.weight_size());
  require_size("y's gradient", y_gradient.size(), terms.y_size());
  Values sums(terms.x_size());
  terms.for_each(
      [&](std::int64_t i, std::int64_t j, std::int64_t k) { sums[i] += weight[j] * y_gradient[k]; });
  return sums;
}

Values convolution_weight_gradient(const Convolution& layer, const Values& x, const Values& y_gradient) {
  const Terms terms(layer);
  require_size("x", x.size(), terms.x_size());
  require_size("y's gradient", y_gradient.size(), terms.y_size());
  Values sums(terms.weight_size());
  terms.for_each([&](std::int64_t i, std::int64_t j, std::int64_t k) { sums[j] += x[i] * y_gradient[k]; });
  return sums;
}

Values convolution_bias_gradient(const Convolution& layer, const Values& y_gradient) {
  const Terms terms(layer);
  require_size("y's gradient", y_gradient.size(), terms.y_size());
  Values sums(layer.filters);
  for (std::int64_t k = 0; k < terms.y_size(); ++k)
    sums[k / terms.outputs() % layer.filters] += y_gradient[k];
  return sums;
}

Maxima max_pool(const Pooling& layer, const Values& x) {
  const Plane plane = plane_of(layer.axes, layer.ceil_mode);
  require_size("x", x.size(), layer.planes * plane.inputs);
  Maxima maxima{Values(layer.planes * plane.outputs, -std::numeric_limits<double>::infinity()),
                std::vector<std::int64_t>(layer.planes * plane.outputs, -1)};
  for (std::int64_t p = 0; p < layer.planes; ++p) {
    for (const Overlap& at : plane.overlaps) {
      const std::int64_t k = p * plane.outputs + at.output;
      const double value = x[p * plane.inputs + at.input];
      if (maxima.places[k] < 0 || value > maxima.values[k] || std::isnan(value)) {
        maxima.values[k] = value;
        maxima.places[k] = at.input;
      }
    }
  }
  return maxima;
}

Values max_pool_gradient(const Pooling& layer, const std::vector<std::int64_t>& places,
                         const Values& y_gradient) {
  const Plane plane = plane_of(layer.axes, layer.ceil_mode);
  require_size("the list of places", places.size(), layer.planes * plane.outputs);
  require_size("y's gradient", y_gradient.size(), layer.planes * plane.outputs);
  Values sums(layer.planes * plane.inputs);
  for (std::int64_t k = 0; k < std::ssize(places); ++k) {
    if (places[k] >= 0) sums.at(k / plane.outputs * plane.inputs + places[k]) += y_gradient[k];
  }
  return sums;
}

Values average_pool(const Pooling& layer, const Values& x) {
  const Plane plane = plane_of(layer.axes, layer.ceil_mode);
  require_size("x", x.size(), layer.planes * plane.inputs);
  const Values divisor = divisors(layer);
  Values y(layer.planes * plane.outputs);
  for (std::int64_t p = 0; p < layer.planes; ++p) {
    for (const Overlap& at : plane.overlaps) {
      y[p * plane.outputs + at.output] += x[p * plane.inputs + at.input] / divisor[at.output];
    }
  }
  return y;
}

Values average_pool_gradient(const Pooling& layer, const Values& y_gradient) {
  const Plane plane = plane_of(layer.axes, layer.ceil_mode);
  require_size("y's gradient", y_gradient.size(), layer.planes * plane.outputs);
  const Values divisor = divisors(layer);
  Values sums(layer.planes * plane.inputs);
  for (std::int64_t p = 0; p < layer.planes; ++p) {
    for (const Overlap& at : plane.overlaps) {
      sums[p * plane.inputs + at.input] += y_gradient[p * plane.outputs + at.output] / divisor[at.output];
    }
  }
  return sums;
}

}  // namespace gridkeel::reference

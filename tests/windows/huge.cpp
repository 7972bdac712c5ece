// Tensors of more than 2^31 elements, on a GPU. A few of their images are checked.

#include "support/environment.hpp"
#include "windows/convolution_checks.hpp"
#include "windows/pooling_checks.hpp"

namespace gridkeel::testing {
namespace {

constexpr Index limit = Index{1} << 31, side = 24;

/// [batch, channels, side, side], with three images that lie past the limit.
class Images {
 public:
  static Index bytes(Type type) { return limit * bytes_of(type); }

  Images(const Device& device, Type type, Index channels, bool channels_last)
      : device_(device),
        image_{1, channels, side, side},
        batch_(limit / count_of(image_) + 4),
        memory_(device, batch_ * count_of(image_) * bytes_of(type)),
        view_(memory_.data(), type, device.space(), {batch_, channels, side, side},
              channels_last ? Extents{count_of(image_), 1, side * channels, channels} : Extents{}) {
    set_zero(device, memory_);
  }

  const ml::TensorView& view() const { return view_; }
  /// The same memory as one volume, [1, channels, batch, side, side].
  ml::TensorView volume() const {
    Extents extents = extents_of(view_.transposed(0, 1)), strides = strides_of(view_.transposed(0, 1));
    extents.insert(extents.begin(), 1);
    strides.insert(strides.begin(), view_.size());
    return reshaped(view_, extents, strides);
  }

  /// Each image is a run of one list of whole numbers, and starts one place after the last.
  void fill(Random& random) const {
    const Index count = batch_ + count_of(image_);
    const Tensor list(device_, view_.type(), {count}, random.whole(count, -8, 8));
    ml::convert(device_, reshaped(list.view(), extents_of(view_), {1, side * side, side, 1}), view_);
  }

  Extents sample_extents() const { return {std::ssize(sampled()), image_[1], side, side}; }

  Values read_sample() const {
    const Tensor sample(device_, view_.type(), sample_extents());
    Index place = 0;
    for (const Index image : sampled()) {
      ml::convert(device_, view_.window(0, image, 1), sample.view().window(0, place++, 1));
    }
    return sample.read();
  }

  /// The other images become zero.
  void write_sample(const Values& values) {
    set_zero(device_, memory_);
    const Tensor sample(device_, view_.type(), sample_extents(), values);
    Index place = 0;
    for (const Index image : sampled()) {
      ml::convert(device_, sample.view().window(0, place++, 1), view_.window(0, image, 1));
    }
  }

 private:
  /// The first, those that hold elements 2^30 and 2^31, and the last.
  Extents sampled() const { return {0, limit / 2 / count_of(image_), limit / count_of(image_), batch_ - 1}; }

  Device device_;
  Extents image_;
  Index batch_;
  Buffer<std::byte> memory_;
  ml::TensorView view_;
};

bool has_room(const Device& device, Index bytes) {
  if (is_gpu(device) && device.available_memory() >= bytes) return true;
  skip("windows over more than 2^31 elements: they need a GPU with " + std::to_string(bytes >> 30) + " GiB");
  return false;
}

struct HugeConvolution {
  Widths widths;
  Type type = Type::bfloat16;
  bool channels_last = true, as_volume = false;
};

void check_huge_convolution(const Device& device, const HugeConvolution& huge) {
  // Three tensors, and as many copies.
  if (!has_room(device, 6 * Images::bytes(huge.type))) return;
  const auto images = [&] { return Images(device, huge.type, huge.widths.channels, huge.channels_last); };
  Images x = images(), y = images(), by_x = images();
  const ConvolutionShape shape{huge.widths, {x.sample_extents()[0], {side, side}, {3, 3}, {1}, {1}}};
  CAPTURE(device, shape, name_of(huge.type), huge.channels_last, huge.as_volume);
  Random random(1);
  x.fill(random);
  ConvolutionInputs inputs = whole_inputs(shape, random, false);
  inputs.x = x.read_sample();

  Extents weight_extents = shape.weight();
  ml::ConvolutionOptions options = shape.options();
  if (huge.as_volume) {
    weight_extents.insert(weight_extents.begin() + 2, 1);
    options.padding = {0, 1, 1};
  }
  const auto view = [&](const Images& tensor) { return huge.as_volume ? tensor.volume() : tensor.view(); };
  const Planes weight(device, huge.type, weight_extents, inputs.weight),
      by_weight(device, Type::float32, weight_extents);
  const Tensor by_bias(device, Type::float32, {shape.filters});
  ml::convolution(device, view(x), weight.view(), view(y), options);
  const Values y_sample = y.read_sample();
  y.write_sample(inputs.y_gradient);
  ml::convolution_backward(device, view(x), weight.view(), view(y),
                           {view(by_x), by_weight.view(), by_bias.view()}, options);

  const ConvolutionResults found{y_sample, by_x.read_sample(), by_weight.read(), by_bias.read()};
  const ConvolutionResults exact = exact_results(shape, inputs);
  if (huge.type != Type::float32) {
    return check_exact(found, exact, {.type = huge.type, .float_bias = true, .float_weight_gradient = true});
  }
  check_close("y", found.y, within_winograd_error(exact.y, 9 * shape.channels), huge.type);
  check_close("x's gradient", found.x, within_winograd_error(exact.x, 9 * shape.filters), huge.type);
  check_equal(found.weight, exact.weight);
  check_equal(found.bias, exact.bias);
}

TEST_CASE("a convolution over more than 2^31 elements agrees with the reference", "[large]") {
  const Device device = GENERATE(fast_kernels());
  for (const HugeConvolution& huge : {HugeConvolution{{64, 64}},
                                      {.widths = {64, 64}, .as_volume = true},
                                      {.widths = {8, 8}, .channels_last = false},
                                      {{64, 64, 64}},
                                      {{16, 16}, Type::float32}}) {
    check_huge_convolution(device, huge);
  }
}

TEST_CASE("a pooling over more than 2^31 elements agrees with the reference", "[large]") {
  const Device device = GENERATE(fast_devices());
  // With few channels, each element is an item of its own.
  const Index channels = GENERATE(16, 4);
  const bool channels_last = GENERATE(true, false);
  const Type type = Type::bfloat16;
  if (!has_room(device, 8 * Images::bytes(type))) return;
  const Images x(device, type, channels, channels_last), y(device, type, channels, channels_last);
  const Images indices(device, Type::int32, channels, channels_last);
  const PoolingCase pooling{x.sample_extents(), {{3}, {1}, {1}}, type};
  CAPTURE(device, channels, channels_last);
  Random random(2);
  x.fill(random);
  const reference::Maxima maxima = reference::max_pool(pooling.plain(), x.read_sample());
  ml::max_pool(device, x.view(), y.view(), pooling.options, indices.view());
  check_equal(y.read_sample(), maxima.values);
  check_equal(indices.read_sample(), {maxima.places.begin(), maxima.places.end()});
  ml::average_pool(device, x.view(), y.view(), pooling.options);
  check_close("y", y.read_sample(), expected_average(pooling, x.read_sample()), type);

  y.fill(random);
  const Values y_gradient = y.read_sample();
  ml::max_pool_backward(device, indices.view(), y.view(), x.view(), pooling.options);
  check_equal(x.read_sample(), reference::max_pool_gradient(pooling.plain(), maxima.places, y_gradient));
  ml::average_pool_backward(device, y.view(), x.view(), pooling.options);
  check_close("x's gradient", x.read_sample(), expected_average_gradient(pooling, y_gradient), type);
}

}  // namespace
}  // namespace gridkeel::testing

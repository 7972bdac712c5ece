// Tensors of more than 2^31 elements. A small problem is repeated along a new first axis, on the device.

#include <algorithm>
#include <cmath>

#include "gridkeel/ml/quantization.hpp"
#include "gridkeel/reference/layers/quantization.hpp"
#include "layers/checks.hpp"
#include "support/environment.hpp"

namespace gridkeel::testing {
namespace {

/// Its size does not divide 2^31, so an index that wraps round finds other values.
const Extents block{7, 1000};
/// A ninth of the elements lie beyond 2^31.
constexpr Index huge_repeats = (Index{9} << 28) / 7000;

/// The same memory, repeated along a new first axis.
ml::TensorView repeated(const ml::TensorView& view, Index repeats) {
  Extents extents = extents_of(view), strides = strides_of(view);
  extents.insert(extents.begin(), repeats);
  strides.insert(strides.begin(), 0);
  return reshaped(view, extents, strides);
}

/// Packed copies of a tensor, along a new first axis.
class Copies {
 public:
  Copies(const Device& device, const ml::TensorView& one, Index repeats)
      : device_(device),
        memory_(device, repeats * one.size() * bytes_of(one.type())),
        view_(memory_.data(), one.type(), device.space(), extents_of(repeated(one, repeats))) {
    ml::convert(device, repeated(one, repeats), view_);
  }

  const ml::TensorView& view() const { return view_; }
  /// The first, the last, and those around element 2^30 and element 2^31 of a tensor of huge_repeats blocks.
  std::vector<Index> samples() const {
    const Index last = view_.extent(0) - 1, size = count_of(block);
    return {0, std::min((Index{1} << 30) / size, last), std::min((Index{1} << 31) / size, last), last};
  }
  Values read(Index copy) const {
    const ml::TensorView part = view_.window(0, copy, 1);
    const Tensor sample(device_, Type::float32, extents_of(part));
    ml::convert(device_, part, sample.view());
    return sample.read();
  }

 private:
  Device device_;
  Buffer<std::uint8_t> memory_;
  ml::TensorView view_;
};

void check_copies(const char* what, const Copies& copies, const Expected& expected) {
  for (const Index copy : copies.samples()) {
    CAPTURE(copy);
    check_close(what, copies.read(copy), expected, copies.view().type());
  }
}

/// The sum of so many copies. Long chains of the same few terms round with a bias, yet far less than a ninth.
Expected added_up(const Array& one, Index repeats) {
  Expected expected = allowing(one);
  for (Index i = 0; i < one.size(); ++i) {
    expected.values[i] *= static_cast<double>(repeats);
    expected.errors[i] =
        256 * static_cast<double>(repeats) * expected.errors[i] + std::abs(expected.values[i]) / 256;
  }
  return expected;
}

/// Inputs of the block's shape are repeated and the others shared, so their gradients are sums.
void check_repeated(const Device& device, const Operator& op, Reduction reduction, Index repeats) {
  CAPTURE(device, op.function, op.variant, reduction, repeats);
  const Trial trial(device, {&op, Type::bfloat16, block, reduction, Floats::all});
  Call forward = trial.forward_call(), backward = trial.backward_call();
  const auto copy = [&](const Tensor& tensor) { return Copies(device, tensor.view(), repeats); };
  std::vector<std::optional<Copies>> inputs(op.inputs.size()), gradients(op.inputs.size());
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    if (op.inputs[i].role == Role::labels) forward.in[i] = backward.in[i] = repeated(*forward.in[i], repeats);
    if (trial.problem.in[i].shape != block) continue;
    forward.in[i] = backward.in[i] = inputs[i].emplace(copy(*trial.inputs[i])).view();
    backward.by[i] = gradients[i].emplace(copy(*trial.gradients[i])).view();
  }

  std::optional<Copies> result, result_gradient;
  if (reduction == Reduction::none) {
    forward.out = result.emplace(copy(*trial.result)).view();
    backward.out = result_gradient.emplace(copy(*trial.result_gradient)).view();
  }
  op.forward(forward);
  if (result) {
    check_copies("the result", *result, allowing(trial.expected));
  } else {
    check_close("the sum", trial.result->read(), added_up(trial.expected, repeats), Type::float32);
  }

  if (trial.kept_result) {
    ml::convert(device, repeated(trial.kept_result->view(), repeats), inputs[0]->view());
  }
  op.backward(backward);
  const Arrays expected = trial.expected_gradients();
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    if (gradients[i]) {
      check_copies(op.inputs[i].name, *gradients[i], allowing(expected[i]));
    } else if (trial.gradients[i]) {
      check_close(op.inputs[i].name, trial.gradients[i]->read(), added_up(expected[i], repeats),
                  backward.by[i]->type());
    }
  }
}

void check_repeated_quantization(const Device& device, bool by_rows, Index repeats) {
  CAPTURE(device, by_rows, repeats);
  const Type type = Type::float16, code = Type::float8_e4m3;
  // The tensor's greatest value is its last, and no other copy has it.
  const Tensor small(device, type, block, Random(1).uniform(count_of(block))),
      peak(device, type, {1, 1, 1}, {-7});
  const Copies x(device, small.view(), repeats), q(device, Tensor(device, code, block).view(), repeats);
  const Copies restored(device, Tensor(device, type, block).view(), repeats);
  const Copies scales(device, Tensor(device, Type::float32, {by_rows ? block[0] : 1, 1}).view(),
                      by_rows ? repeats : 1);
  ml::convert(device, peak.view(),
              x.view().window(0, repeats - 1, 1).window(1, block[0] - 1, 1).window(2, block[1] - 1, 1));
  ml::quantize(device, x.view(), q.view(), scales.view());
  ml::dequantize(device, q.view(), scales.view(), restored.view());

  for (const Index copy : x.samples()) {
    CAPTURE(copy);
    const Values values = x.read(copy);
    Values sizes(by_rows ? block[0] : 1), codes = values, back = values;
    for (Index row = 0; row < std::ssize(sizes); ++row) {
      sizes[row] = exact::quantization_scale(exact::Code::float8_e4m3,
                                             by_rows ? block_of(values, row, block[1]) : peak.values());
    }
    for (Index i = 0; i < std::ssize(values); ++i) {
      const double scale = sizes[by_rows ? i / block[1] : 0];
      codes[i] = exact::quantize(exact::Code::float8_e4m3, values[i], scale);
      back[i] = rounded(type, exact::dequantize(codes[i], scale));
    }
    check_equal(scales.read(by_rows ? copy : 0), sizes);
    check_equal(q.read(copy), codes);
    check_equal(restored.read(copy), back);
  }
}

void check_all_repeated(const Device& device, Index repeats) {
  for (const char* name : {"activate", "add", "dynamic_tanh", "softmax", "layer_norm", "cross_entropy"}) {
    check_repeated(device, operator_named(name), Reduction::none, repeats);
  }
  for (const char* name : {"mse_loss", "cross_entropy"})
    check_repeated(device, operator_named(name), Reduction::sum, repeats);
  for (const bool by_rows : {false, true}) check_repeated_quantization(device, by_rows, repeats);
}

TEST_CASE("a problem that is repeated along a new axis repeats its results and adds up its sums") {
  check_all_repeated(GENERATE(all_kernels()), 3);
}

TEST_CASE("layer operators take more than 2^31 elements", "[large]") {
  const Device device = GENERATE(fast_kernels());
  if (!is_gpu(device)) return skip("layer operators on more than 2^31 elements: they need a GPU");
  // Four 16-bit tensors at once, and room to work.
  if (device.available_memory() < 5 * huge_repeats * count_of(block) * 2) {
    return skip("layer operators on more than 2^31 elements: they need 25 GB");
  }
  check_all_repeated(device, huge_repeats);
}

}  // namespace
}  // namespace gridkeel::testing

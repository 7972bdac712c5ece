// The dense kernels that memory bounds. A value is the bytes read and written a second, over those of a copy
// of the input. An error is that of a sample against the reference, and NaN if any element was left
// unwritten.

#include <numeric>

#include "dense/tensors.hpp"
#include "gridkeel/ml/gemm.hpp"
#include "gridkeel/ml/rope.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/gemm.hpp"
#include "gridkeel/reference/rope.hpp"
#include "harness.hpp"
#include "verify/worse.hpp"

namespace gridkeel::bench {
namespace {

using ml::ElementType;

constexpr double max_error = 4e-3;

/// `work` moves the input's bytes `passes` times.
Measurement share_of_copy(const Device& device, Tensor& input, int passes, const std::function<void()>& work,
                          double error) {
  if (!(error <= max_error)) return {.error = error};
  const auto [ms, speed, copy_speed] =
      time_beside_copy(device, work, passes * input.bytes().size(), input.bytes(), {.turn_ms = 10});
  return {speed / copy_speed, "x", error, {{"ms", ms}, {"gb_s", speed}, {"copy_gb_s", copy_speed}}};
}

Measurement measure_gemv(const Device& device, Index rows, Index columns, bool is_transposed) {
  Tensor stored = random_tensor(device, ElementType::bfloat16, {rows, columns}, 1);
  const ml::ConstTensorView a = is_transposed ? stored.view().transposed() : stored.view();
  const Tensor x = random_tensor(device, a.type(), {a.extent(1)}, 2), y(device, a.type(), {a.extent(0)});
  const auto work = [&] { ml::gemv(device, a, x.view(), y.view()); };
  work();
  const ml::ConstTensorView some = sample(a, 0);
  const auto expected =
      reference::gemm({some.extent(0), 1, some.extent(1), to_host(device, some), to_host(device, x.view())});
  const double error = reference::relative_error(to_host(device, sample(y.view(), 0)), expected);
  return share_of_copy(device, stored, 1, work, if_finite(device, y.view(), error));
}

Measurement measure_transpose(const Device& device, ElementType type, Index rows, Index columns) {
  Tensor from = random_tensor(device, type, {rows, columns}, 1);
  const Tensor to(device, type, {columns, rows});
  const auto work = [&] { ml::transpose(device, from.view(), to.view()); };
  work();
  const ml::ConstTensorView back = to.view().transposed();
  const double error = reference::relative_error(to_host(device, sample(sample(back, 0), 1)),
                                                 to_host(device, sample(sample(from.view(), 0), 1)));
  return share_of_copy(device, from, 2, work, apps::worse(error, distance(device, back, from.view())));
}

Measurement measure_rope(const Device& device, ml::RopePairs pairs) {
  constexpr Index batch = 8, heads = 32, tokens = 4096, width = 128;
  Tensor x = random_tensor(device, ElementType::bfloat16, {batch, heads, tokens, width}, 1);
  const Tensor out(device, ElementType::bfloat16, {batch, heads, tokens, width});
  const auto work = [&] { ml::rope(device, x.view(), out.view(), {.pairs = pairs}); };
  work();
  reference::Rope plain{.tokens = tokens,
                        .width = width,
                        .rotated_width = width,
                        .positions = std::vector<std::int64_t>(tokens),
                        .neighbours = pairs == ml::RopePairs::neighbours};
  std::iota(plain.positions.begin(), plain.positions.end(), 0);
  const auto last_head = [&](const Tensor& tensor) {
    return to_host(device, tensor.view().window(0, batch - 1, 1).window(1, heads - 1, 1));
  };
  const double error = reference::relative_error(last_head(out), reference::rope(plain, last_head(x)));
  return share_of_copy(device, x, 2, work, if_finite(device, out.view(), error));
}

}  // namespace

std::vector<Workload> streaming_workloads() {
  constexpr Index large = 16384;
  return {
      {"gemv", max_error, [](const Device& on) { return measure_gemv(on, large, large, false); }},
      {"gemv.transposed", max_error, [](const Device& on) { return measure_gemv(on, large, large, true); }},
      {"gemv.awkward", max_error, [](const Device& on) { return measure_gemv(on, 20011, 10007, false); }},
      {"transpose", 0,
       [](const Device& on) { return measure_transpose(on, ElementType::float32, large, large / 2); }},
      {"transpose.bf16", 0,
       [](const Device& on) { return measure_transpose(on, ElementType::bfloat16, large, large); }},
      {"transpose.awkward", 0,
       [](const Device& on) { return measure_transpose(on, ElementType::float32, 10007, 7919); }},
      {"rope", max_error, [](const Device& on) { return measure_rope(on, ml::RopePairs::halves); }},
      {"rope.neighbours", max_error,
       [](const Device& on) { return measure_rope(on, ml::RopePairs::neighbours); }}};
}

}  // namespace gridkeel::bench

#include <type_traits>

#include "checks/random_tensor.hpp"
#include "gridkeel/ml/attention.hpp"
#include "gridkeel/ml/gemm.hpp"
#include "gridkeel/ml/rope.hpp"
#include "gridkeel/reference/attention.hpp"
#include "gridkeel/reference/gemm.hpp"
#include "gridkeel/reference/rope.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

/// Rows that Hopper's copy engine can read, rows that it cannot, and a vector.
template <class T>
double gemm_error(const Device& device, Random& random) {
  using Result = std::conditional_t<sizeof(T) == 1, float, T>;
  constexpr Index m = 139, k = 208;
  double worst = 0;
  for (const Index n : {272, 61, 1}) {
    RandomTensor<T> a(device, random, {m, k}), b(device, random, {k, n});
    RandomTensor<Result> c(device, random, {m, n}), bias(device, random, {m, n});
    const std::vector<double> expected = reference::gemm({m,
                                                          n,
                                                          k,
                                                          a.values(),
                                                          b.values(),
                                                          0.125,
                                                          0.5,
                                                          c.values(),
                                                          bias.values(),
                                                          {},
                                                          {},
                                                          reference::Activation::gelu});
    ml::gemm(device, a.view(), b.view(), c.view(), {0.125, 0.5, bias.view(), ml::Activation::gelu});
    worst = worse(worst, c.error_from(expected));
  }
  return worst;
}

/// Both directions, causal and with grouped heads.
template <class T>
double attention_error(const Device& device, Random& random) {
  constexpr Index heads = 2, queries = 131, keys = 150, width = 64;
  const auto tensor = [&](Index head_count, Index tokens) {
    return RandomTensor<T>(device, random, {1, head_count, tokens, width});
  };
  auto query = tensor(heads, queries), out = tensor(heads, queries), by_out = tensor(heads, queries),
       by_query = tensor(heads, queries);
  auto key = tensor(1, keys), value = tensor(1, keys), by_key = tensor(1, keys), by_value = tensor(1, keys);
  RandomTensor<float> log_sums(device, random, {1, heads, queries});
  const ml::AttentionInputs inputs{query.view(), key.view(), value.view()};
  const ml::AttentionOptions options{ml::AttentionMask::causal, 0.125};
  ml::attention(device, inputs, {out.view(), log_sums.view()}, options);
  ml::attention_backward(device, inputs, {out.view(), log_sums.view(), by_out.view()},
                         {by_query.view(), by_key.view(), by_value.view()}, options);

  const reference::Attention problem{
      1, heads, 1, queries, keys, width, query.values(), key.values(), value.values(), 0.125, keys - queries};
  const reference::AttentionGradients expected = reference::attention_backward(problem, by_out.values());
  return worse(worse(out.error_from(reference::attention(problem).out), by_query.error_from(expected.query)),
               worse(by_key.error_from(expected.key), by_value.error_from(expected.value)));
}

double rope_error(const Device& device, Random& random) {
  constexpr Index heads = 9, tokens = 37, width = 48;
  std::vector<std::int64_t> positions(3 * tokens);
  for (std::int64_t& position : positions) position = static_cast<std::int64_t>(random() % 1000000);
  const std::vector<Index> sections{6, 9, 9};
  RandomTensor<float> x(device, random, {1, heads, tokens, width});
  const std::vector<double> expected =
      reference::rope({1, heads, tokens, width, width, positions, 10000, false, sections}, x.values());
  const Buffer<std::int64_t> on_device = upload(device, positions);
  ml::rope(device, x.view(), x.view(),
           {.positions = ml::ConstTensorView(on_device, {3, tokens}), .sections = sections});
  return x.error_from(expected);
}

}  // namespace

// A 16-bit threshold is the format's largest rounding error, and twice that for attention, which rounds its
// weights too.
std::vector<Check> dense_checks() {
  return {{"ml.gemm.double", 1e-13, gemm_error<double>},
          {"ml.gemm.float", 1e-5, gemm_error<float>},
          {"ml.gemm.half", 5e-4, gemm_error<Half>},
          {"ml.gemm.bfloat16", 4e-3, gemm_error<BFloat16>},
          {"ml.gemm.float8", 1e-3, gemm_error<Float8E4M3>},
          {"ml.attention.float", 1e-5, attention_error<float>},
          {"ml.attention.half", 1e-3, attention_error<Half>},
          {"ml.attention.bfloat16", 8e-3, attention_error<BFloat16>},
          {"ml.rope", 1e-5, rope_error}};
}

}  // namespace gridkeel::apps

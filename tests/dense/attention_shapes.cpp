// Attention, forward and backward, at every size and in every layout.

#include "dense/attention_checks.hpp"

namespace gridkeel::testing {
namespace {

using Cases = std::vector<AttentionCase>;
using Mask = ml::AttentionMask;

const Extents widths{1, 3, 32, 40, 64, 96, 128, 160, 255, 256};

void check_all(const Device& device, const Cases& cases, Index cpu_share = 1) {
  for (const AttentionCase& each : thinned(device, cases, cpu_share)) AttentionProblem(device, each).check();
}

// Small enough for a race checker, and long enough for the stages of a pipeline to be used again.
TEST_CASE("every attention kernel runs once") {
  const Device device = GENERATE(all_kernels());
  const Index width = GENERATE(32, 64, 128, 256), length = is_gpu(device) ? 400 : 9;
  check_all(device, {{Type::float16, length, length, width, {Mask::causal}, 1, 2, 1},
                     {Type::bfloat16, length / 3, length, width},
                     {Type::float32, length / 5, length / 3, width, {Mask::causal}}});
}

TEST_CASE("attention takes every width, with more keys than queries and fewer") {
  const Device device = GENERATE(all_kernels());
  // Long enough for several of the device's tiles.
  const Index shorter = is_gpu(device) ? 131 : 19, longer = is_gpu(device) ? 197 : 67;
  Cases cases;
  for (const Index width : widths) {
    for (const Type type : attention_types) {
      for (const Mask mask : all_masks) {
        cases.push_back({type, shorter, longer, width, {mask}});
        cases.push_back({type, longer, shorter, width, {mask}});
      }
    }
  }
  check_all(device, cases, 3);
}

TEST_CASE("attention takes no queries, no keys, one of each, and an empty batch") {
  const Device device = GENERATE(all_kernels());
  Cases cases;
  for (const Type type : attention_types) {
    for (const Mask mask : all_masks) {
      for (const Index queries : {0, 1, 2, 7}) {
        for (const Index keys : {0, 1, 2, 11}) cases.push_back({type, queries, keys, 64, {mask}, 1, 2, 1});
      }
      cases.push_back({type, 1, 263, 40, {mask}});
      cases.push_back({type, 263, 1, 40, {mask}});
    }
    cases.push_back({type, 5, 5, 8, {}, 0, 2, 2});
  }
  check_all(device, cases);
}

TEST_CASE("attention is right at each length next to a tile's") {
  const Device device = GENERATE(all_kernels());
  const Extents some_widths = is_gpu(device) ? Extents{32, 64, 64, 128, 128, 256} : Extents{3, 8};
  Random random(1);
  Cases cases;
  for (const Index tile : {16, 32, 64, 128, 256}) {
    for (const Index length : {tile - 1, tile, tile + 1}) {
      for (const Type type : attention_types) {
        for (const Mask mask : all_masks) {
          const Index other = random.pick<Index>({5, 37, 64, 101});
          cases.push_back({type, length, other, random.pick(some_widths), {mask}});
          cases.push_back({type, other, length, random.pick(some_widths), {mask}});
          if (mask != Mask::causal_from_start)
            cases.push_back({type, length, length, random.pick(some_widths), {mask}});
        }
      }
    }
  }
  check_all(device, cases, 2);
}

TEST_CASE("a group of query heads shares a key head and sums its gradients") {
  const Device device = GENERATE(all_kernels());
  const Index queries = is_gpu(device) ? 67 : 9, keys = is_gpu(device) ? 131 : 13;
  Random random(2);
  Cases cases;
  for (const auto& [heads, key_heads] : {std::pair<Index, Index>{3, 3}, {4, 2}, {6, 2}, {5, 1}}) {
    for (const Type type : attention_types) {
      for (const Index width : {24, 64}) {
        cases.push_back({type, queries, keys, width, {random.pick(all_masks)}, 2, heads, key_heads});
      }
      cases.push_back({type, 1, keys, 128, {Mask::causal}, 3, heads, key_heads});
    }
  }
  check_all(device, cases);
}

TEST_CASE("attention takes any strides and any alignment, in each tensor alone and in all") {
  const Device device = GENERATE(all_kernels());
  const Index queries = is_gpu(device) ? 35 : 5, keys = is_gpu(device) ? 67 : 7;
  // Tokens before heads, as a projection leaves them; tokens fastest; tokens slowest; and every spacing.
  std::vector<Layout> layouts{{Spacing::packed, 1, 2}, {Spacing::aligned, -2, -1}, {Spacing::packed, 0, 2}};
  for (const Spacing spacing : all_spacings) layouts.push_back({spacing});
  Random random(3);
  Cases cases;
  for (const Layout& layout : layouts) {
    for (const Type type : attention_types) {
      const AttentionCase plain{
          type, queries, keys, random.pick<Index>({21, 32, 64}), {random.pick(all_masks)}, 2, 2, 1};
      AttentionCase all = plain;
      all.key_heads = 2;
      for (Layout AttentionCase::* tensor :
           {&AttentionCase::query, &AttentionCase::key, &AttentionCase::value, &AttentionCase::written}) {
        cases.emplace_back(plain).*tensor = layout;
        all.*tensor = layout;
      }
      cases.push_back(all);
    }
  }
  check_all(device, cases);
}

TEST_CASE("attention's inputs may repeat along any axis with a stride of 0") {
  const Device device = GENERATE(all_kernels());
  Cases cases;
  for (const Type type : attention_types) {
    for (int axis = 0; axis < 4; ++axis) {
      const Layout repeated{.repeated = axis};
      cases.push_back({type, 9, 19, 64, {Mask::causal}, 2, 2, 2, {}, repeated, repeated});
      cases.push_back({type, 9, 19, 64, {Mask::causal}, 2, 2, 2, repeated});
    }
  }
  check_all(device, cases);
}

TEST_CASE("attention matches the reference on random shapes and layouts") {
  const Device device = GENERATE(all_kernels());
  Random random(4);
  const auto length = [&] { return random.between(1, is_gpu(device) && random.coin() ? 200 : 40); };
  Cases cases;
  for (int trial = 0; trial < 120; ++trial) {
    AttentionCase next{random.pick(attention_types),
                       length(),
                       length(),
                       random.between(1, random.pick<Index>({16, 64, 256})),
                       {random.pick(all_masks)}};
    next.batch = random.between(1, 2);
    next.key_heads = random.between(1, 2);
    next.heads = next.key_heads * random.between(1, 2);
    if (random.coin()) {
      for (Layout* layout : {&next.query, &next.key, &next.value, &next.written}) {
        *layout = {random.pick(all_spacings), static_cast<int>(random.between(0, 2)), random.coin() ? 2 : -1};
      }
    }
    cases.push_back(next);
  }
  check_all(device, cases, 2);
}

TEST_CASE("attention takes long sequences in many heads", "[large]") {
  const Device device = GENERATE(fast_kernels());
  const Layout by_tokens{Spacing::packed, 1, 2};
  Cases cases{{Type::bfloat16,
               1500,
               1500,
               64,
               {Mask::causal},
               2,
               8,
               8,
               by_tokens,
               by_tokens,
               by_tokens,
               by_tokens,
               16}};
  if (is_gpu(device)) {
    cases.push_back({Type::float16, 1100, 700, 128, {}, 2, 12, 12, {}, {}, {}, {}, 24});
    cases.push_back({Type::float16, 520, 650, 256, {Mask::causal_from_start}, 3, 12, 12, {}, {}, {}, {}, 19});
    cases.push_back({Type::float32, 700, 900, 64, {Mask::causal}, 2, 16, 8, {}, {}, {}, {}, 16});
  }
  check_all(device, cases);
}

TEST_CASE("attention takes long caches and more heads than a grid has rows", "[large]") {
  const Device device = GENERATE(fast_kernels());
  Cases cases;
  for (const Type type : attention_types) {
    cases.push_back({type, 3, 20'011, 64, {Mask::causal}, 1, 2, 1});
    cases.push_back({type, 20'011, 3, 32, {Mask::causal_from_start}});
    cases.push_back({type, 2, 3, 8, {}, 66'000, 1, 1, {}, {}, {}, {}, 997});
    cases.push_back({type, 2, 3, 8, {}, 1, 66'000, 66'000, {}, {}, {}, {}, 997});
  }
  check_all(device, cases, 3);
}

}  // namespace
}  // namespace gridkeel::testing

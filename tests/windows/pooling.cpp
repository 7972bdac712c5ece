// Max and average pooling, and their gradients.

#include <algorithm>
#include <cmath>

#include "windows/pooling_checks.hpp"

namespace gridkeel::testing {
namespace {

struct PooledPlane {
  Extents plane;
  ml::PoolingOptions options;
};

// The options are the window, the stride, the padding and the dilation.
const std::vector<PooledPlane> planes{{{1}, {{1}}},
                                      {{17}, {{2}}},
                                      {{17}, {{3}, {1}, {1}}},
                                      {{5}, {{2}, {2}, {1}}},
                                      {{40}, {{3}, {11}, {1}}},
                                      {{300}, {{260}, {9}, {130}}},
                                      {{21}, {{3}, {4}, {1}, {2}}},
                                      {{1}, {{2}, {1}, {1}, {2}}},
                                      {{8, 8}, {{2}}},
                                      {{7, 9}, {{2}}},
                                      {{12, 16}, {{3}, {2}, {1}}},
                                      {{7, 9}, {{3}, {1}, {1}}},
                                      {{7, 9}, {{7, 9}}},
                                      {{7, 9}, {{1}, {2, 3}}},
                                      {{2, 3}, {{4, 5}, {1}, {2}}},
                                      {{11, 10}, {{4, 3}, {3, 2}, {2, 0}}},
                                      {{11, 13}, {{3, 2}, {2, 3}, {1}, {2, 3}}},
                                      {{2, 6}, {{2}, {1}, {1}, {3, 2}}},
                                      {{4, 4, 4}, {{2}}},
                                      {{5, 6, 7}, {{3}, {2}, {1}}},
                                      {{5, 6, 7}, {{1, 2, 3}, {2, 1, 3}, {0, 1, 1}}},
                                      {{7, 4, 6}, {{2, 2, 3}, {3, 1, 2}, {1, 0, 1}, {3, 1, 2}}}};

PoolingCase with_random_layouts(PoolingCase pooling, Random& random) {
  pooling.x = random_arrangement(random);
  pooling.y = random_arrangement(random);
  pooling.indices = random_arrangement(random);
  return pooling;
}

/// Every plane in both modes, with each width: channels last, channels first, and in any layout.
std::vector<PoolingCase> pooling_cases() {
  Random random(1);
  std::vector<PoolingCase> cases;
  for (auto [plane, options] : planes) {
    for (const bool ceil_mode : {false, true}) {
      options.ceil_mode = ceil_mode;
      for (const Index channels : {1, 3, 8, 24, 65}) {
        for (const bool channels_last : {true, false}) {
          const Arrangement arrangement{channels_last};
          cases.push_back({with_plane(random.between(1, 3), channels, plane), options,
                           random.pick(layer_types), arrangement, arrangement, arrangement,
                           random.coin() ? Type::int32 : Type::int64});
        }
        cases.push_back(with_random_layouts(cases.back(), random));
      }
    }
  }
  return cases;
}

bool is_dilated(const PoolingCase& pooling) { return count_of(pooling.options.dilation) > 1; }

TEST_CASE("the reference gives worked poolings") {
  const Values x{1, 5, 5, 2, 4, 3};
  // The windows start at -1, 1, 3 and 5, and the last has one tap over x, one over the padding, and one
  // beyond.
  reference::Pooling layer{1, {{6, 3, 2, 1, 1}}, true};
  const reference::Maxima maxima = reference::max_pool(layer, x);
  CHECK(maxima.values == Values{5, 5, 4, 3});
  CHECK(maxima.places == Extents{1, 1, 4, 5});
  CHECK(reference::max_pool_gradient(layer, maxima.places, {1, 2, 3, 4}) == Values{0, 3, 0, 0, 3, 4});
  const Values threes(6, 3);
  CHECK(reference::average_pool(layer, threes) == Values{2, 3, 3, 1.5});
  CHECK(reference::average_pool_gradient(layer, {3, 6, 9, 8}) == Values{1, 3, 2, 5, 3, 7});
  layer.count_padding = false;
  CHECK(reference::average_pool(layer, threes) == Values{3, 3, 3, 3});
  layer.divisor = -2;
  CHECK(reference::average_pool(layer, threes) == Values{-3, -4.5, -4.5, -1.5});
  CHECK(reference::max_pool(layer, {not_a_number, not_a_number, 9, 0, 0, 0}).places == Extents{1, 1, 3, 5});
}

TEST_CASE("a pooling's extents follow PyTorch's formula") {
  for (Index code = 0; code < Index{9} * 5 * 4 * 3 * 3 * 2; ++code) {
    const Index input = code % 9 + 1, taps = code / 9 % 5 + 1, stride = code / 45 % 4 + 1;
    const Index padding = code / 180 % 3, dilation = code / 540 % 3 + 1;
    const bool ceil_mode = code >= 1620;
    if (2 * padding > taps) continue;
    const double steps = static_cast<double>(input + 2 * padding - dilation * (taps - 1) - 1) / stride;
    auto outputs = static_cast<Index>(ceil_mode ? std::ceil(steps) : std::floor(steps)) + 1;
    if (ceil_mode && (outputs - 1) * stride >= input + padding) --outputs;
    const PoolingCase pooling{{2, 3, input}, {{taps}, {stride}, {padding}, {dilation}, ceil_mode}};
    CAPTURE(pooling);
    if (outputs < 1) {
      check_refused([&] { ml::pooling_extents(pooling.extents, pooling.options); }, {"pooling_extents"});
    } else {
      CHECK(ml::pooling_extents(pooling.extents, pooling.options) == Extents{2, 3, outputs});
      CHECK(pooling.y_extents() == Extents{2, 3, outputs});
    }
  }
}

TEST_CASE("max pooling finds each window's maximum, and the first of equals") {
  const Device device = GENERATE(all_devices());
  Random random(2);
  for (const PoolingCase& pooling : thinned(device, pooling_cases(), 5)) {
    const Index count = count_of(pooling.extents);
    check_max_pool(device, pooling, all_rounded(pooling.type, random.uniform(count, -2, 1)));
    check_max_pool(device, pooling, random.whole(count, -2, 0));
  }
}

TEST_CASE("max pooling keeps the last NaN, and finds a place among infinities") {
  const Device device = GENERATE(all_devices());
  Random random(3);
  for (const PoolingCase& pooling : thinned(device, pooling_cases(), 10)) {
    Values x(count_of(pooling.extents), -infinity);
    check_max_pool(device, pooling, x);
    const Values choices{not_a_number, -not_a_number, infinity, -infinity, -infinity, -infinity, -1, 0,
                         -0.0,         -0.0};
    for (double& value : x) value = random.pick(choices);
    check_max_pool(device, pooling, x);
  }
}

TEST_CASE("average pooling divides by the window, by its part over x, or by a given number") {
  const Device device = GENERATE(all_devices());
  Random random(4);
  for (PoolingCase pooling : thinned(device, pooling_cases(), 5)) {
    if (is_dilated(pooling)) continue;
    check_average_pool(device, pooling);
    pooling.options.count_padding = false;
    check_average_pool(device, pooling);
    pooling.options.count_padding = random.coin();
    pooling.options.divisor = random.pick(Extents{1, 7, -3});
    check_average_pool(device, pooling);
  }
}

TEST_CASE("in ceil mode a window may be longer than the padded input") {
  const Device device = GENERATE(all_devices());
  for (const PoolingCase& pooling :
       {PoolingCase{{2, 8, 2}, {.window = {3}, .stride = {2}, .ceil_mode = true}},
        PoolingCase{{2, 3, 1, 6}, {{5, 2}, {3}, {1}, {1}, true}}}) {
    check_max_pool(device, pooling, Random(5).whole(count_of(pooling.extents), -8, 8));
    check_average_pool(device, pooling);
  }
}

TEST_CASE("random poolings agree with the reference") {
  const Device device = GENERATE(all_devices());
  Random random(static_cast<std::uint64_t>(device.space().kind) + 6);
  for (int round = 0; round < (is_gpu(device) ? 400 : 60); ++round) {
    PoolingCase pooling{{random.between(1, 3), random.pick(Extents{1, 2, 4, 7, 8, 16})},
                        {{}, {}, {}, {}, random.coin(), random.coin()},
                        random.pick(layer_types)};
    const Index rank = random.between(1, 3), most_dilation = random.coin() ? 1 : 3;
    for (Index axis = 0; axis < rank; ++axis) {
      const Index taps = random.between(1, 6 - rank), dilation = random.between(1, most_dilation);
      const Index padding = random.between(0, taps / 2);
      const Index least = std::max<Index>((taps - 1) * dilation + 1 - 2 * padding, 1);
      pooling.extents.push_back(least + random.between(0, 36 / rank / rank));
      pooling.options.window.push_back(taps);
      pooling.options.stride.push_back(random.between(1, 4));
      pooling.options.padding.push_back(padding);
      pooling.options.dilation.push_back(dilation);
    }
    pooling = with_random_layouts(pooling, random);
    check_max_pool(device, pooling, random.whole(count_of(pooling.extents), -8, 8));
    if (!is_dilated(pooling)) check_average_pool(device, pooling);
  }
}

TEST_CASE("a pooling's gradient is its finite difference") {
  const Device device = GENERATE(all_devices());
  const bool maximum = GENERATE(true, false);
  const PoolingCase pooling{{1, 2, 5, 6}, {{3}, {2}, {1}, {1}, true, false}};
  const Extents y_extents = pooling.y_extents();
  const Planes indices(device, Type::int32, y_extents), y(device, pooling.type, y_extents);
  const Values gradient = Random(7).whole(count_of(y_extents), -8, 8);
  const auto loss = [&](const Values& values) {
    const Planes x(device, pooling.type, pooling.extents, values);
    if (maximum) {
      ml::max_pool(device, x.view(), y.view(), pooling.options, indices.view());
    } else {
      ml::average_pool(device, x.view(), y.view(), pooling.options);
    }
    return dot(y.read(), gradient);
  };
  // They lie further apart than the step, which then moves no maximum.
  Values x(60);
  for (Index i = 0; i < 60; ++i) x[i] = static_cast<double>(i * 37 % 60 - 30) / 32;
  constexpr double step = 1.0 / 64;
  const double before = loss(x);
  const Planes y_gradient(device, pooling.type, y_extents, gradient),
      by_x(device, pooling.type, pooling.extents);
  if (maximum) {
    ml::max_pool_backward(device, indices.view(), y_gradient.view(), by_x.view(), pooling.options);
  } else {
    ml::average_pool_backward(device, y_gradient.view(), by_x.view(), pooling.options);
  }
  Values differences;
  for (double& value : x) {
    value += step;
    differences.push_back((loss(x) - before) / step);
    value -= step;
  }
  CAPTURE(device, maximum);
  check_close("x's gradient", by_x.read(), {differences, Values(60, maximum ? 0 : 1e-3)}, pooling.type);
}

TEST_CASE("a pooling over more blocks than a GPU holds at once agrees with the reference", "[large]") {
  const Device device = GENERATE(fast_devices());
  const Arrangement arrangement{GENERATE(true, false)};
  const PoolingCase pooling{{9, 72, 61, 67}, {{3}, {2}, {1}}, Type::bfloat16,
                            arrangement,     arrangement,     arrangement};
  check_max_pool(device, pooling, Random(8).whole(count_of(pooling.extents), -8, 8));
  check_average_pool(device, pooling);
}

TEST_CASE("a pooling may have no images or no channels") {
  const Device device = GENERATE(all_devices());
  for (const Extents& extents : {Extents{0, 3, 5, 6}, Extents{2, 0, 5, 6}}) {
    check_max_pool(device, {extents, {{2}}}, {});
    check_average_pool(device, {extents, {{2}}});
  }
}

}  // namespace
}  // namespace gridkeel::testing

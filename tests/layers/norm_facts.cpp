// Softmaxes and norms on awkward rows, and spectral norm's power iteration.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "gridkeel/ml/normalization.hpp"
#include "gridkeel/reference/layers/normalization.hpp"
#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

/// A width for each way that a GPU may hold a row. A CPU has one way, and is spared the widest.
std::vector<Index> widths_for(const Device& device) {
  if (is_gpu(device)) return {5, 200, 1001, 5000, 40'001, 262'145};
  return {5, 200, 2001};
}

Values rows_of(const std::vector<Values>& rows) {
  Values all;
  for (const Values& row : rows) all.insert(all.end(), row.begin(), row.end());
  return all;
}

Values with(Values row, Index place, double value) {
  row[place] = value;
  return row;
}

void check_rows(const Device& device, const Operator& op, Type type, const std::vector<Values>& rows) {
  check(device, {.op = &op,
                 .type = type,
                 .shape = {std::ssize(rows), std::ssize(rows[0])},
                 .values = {{0, rows_of(rows)}}});
}

TEST_CASE("softmaxes pass over -infinity, and a row of nothing else or with a NaN is NaN alone") {
  const Device device = GENERATE(all_kernels());
  Random random(1);
  for (const Index width : widths_for(device)) {
    const Values row = random.uniform(width, -4, 4), masked(width, -infinity);
    Values late = row;
    std::fill(late.begin(), late.end() - width / 3, -infinity);
    for (const char* name : {"softmax", "log_softmax"}) {
      check_rows(device, operator_named(name), random.pick(layer_types),
                 {late, masked, with(masked, 0, 7), with(row, width / 2, not_a_number),
                  with(masked, width - 1, -300), with(masked, 1, not_a_number)});
    }
  }
}

TEST_CASE("the softmax of a tensor without axes is 1") {
  const Device device = GENERATE(all_kernels());
  const Tensor x(device, Type::float32, {}, {-7}), y(device, Type::float32, {});
  ml::softmax(device, x.view(), y.view());
  check_close("softmax", y.read(), {{1}, {1e-6}}, Type::float32);
  ml::log_softmax(device, x.view(), y.view());
  check_close("log_softmax", y.read(), {{0}, {1e-6}}, Type::float32);
}

TEST_CASE("softmaxes take logits far from 0 and far apart") {
  const Device device = GENERATE(all_kernels());
  Random random(2);
  for (const Index width : widths_for(device)) {
    Values rising = random.uniform(width, -200, 200);
    std::ranges::sort(rising);
    for (const char* name : {"softmax", "log_softmax"}) {
      check_rows(device, operator_named(name), Type::float32,
                 {random.uniform(width, 1e4, 1e4 + 8), random.uniform(width, -1e4 - 8, -1e4), rising,
                  Values(width, -3e38)});
    }
  }
}

TEST_CASE("a row's first and last elements count in its statistics") {
  const Device device = GENERATE(all_kernels());
  Random random(3);
  for (const Index width : widths_for(device)) {
    const Values ends = with(with(Values(width, 0), 0, 15), width - 1, 16);
    for (const char* name : {"softmax", "log_softmax", "layer_norm", "rms_norm"}) {
      check_rows(device, operator_named(name), random.pick(layer_types), {ends, ends, ends});
    }
  }
}

TEST_CASE("norms of tiny, zero and constant rows depend on epsilon as defined") {
  const Device device = GENERATE(all_kernels());
  Random random(4);
  for (const Index width : {4, 100, 2001}) {
    for (const char* name : {"layer_norm", "rms_norm"}) {
      for (const Type type : layer_types) {
        check_rows(device, operator_named(name), type,
                   {random.uniform(width, -4e-4, 4e-4), random.uniform(width, -4e-3, 4e-3), Values(width, 0),
                    Values(width, 0.5)});
      }
    }
  }
}

TEST_CASE("a norm's gradient stays right where x times y's gradient is beyond a float") {
  const Device device = GENERATE(all_kernels());
  for (const Index rows : {1, 40}) {
    const auto repeated = [&](const Values& row) { return rows_of(std::vector<Values>(rows, row)); };
    for (const auto& [size, slope] : {std::pair{0x1p60, 0x1p70}, {0x1p-60, 0x1p-95}}) {
      CAPTURE(device, rows, size);
      const Tensor x(device, Type::float32, {rows, 4}, repeated({size, -size, 2 * size, 0})),
          y_gradient(device, Type::float32, {rows, 4}, repeated({slope, 0, 0, 0})),
          x_gradient(device, Type::float32, {rows, 4}), bias_gradient(device, Type::float32, {4});
      ml::rms_norm_backward(device, x.view(), y_gradient.view(),
                            {.x = x_gradient.view(), .bias = bias_gradient.view()}, {.epsilon = 0});
      // (g - x (g . x) / (x . x)) / rms(x).
      const double unit = slope / size / std::sqrt(1.5) / 6;
      const Values expected = repeated({5 * unit, unit, -2 * unit, 0});
      check_close("x's gradient", x_gradient.read(), {expected, Values(expected.size(), 1e-5 * unit)},
                  Type::float32);
    }
  }
}

TEST_CASE("many rows of a layer norm may each lie near 0 or far from it") {
  const Device device = GENERATE(all_kernels());
  Random random(8);
  for (const Index width : {8, 64, 600}) {
    std::vector<Values> rows(45);
    for (Values& row : rows)
      row = random.coin() ? random.uniform(width, -2, 2) : random.uniform(width, 28, 32);
    check_rows(device, operator_named("layer_norm"), random.pick(layer_types), rows);
  }
}

TEST_CASE("layer and group norm of values near 1e4 with unit spread stay accurate") {
  const Device device = GENERATE(all_kernels());
  // Four of the gaps between floats near 1e4. Subtracting the squared mean from the mean square errs by more
  // than 1.
  const auto within_four_gaps = [](const Array& array) {
    return Expected{allowing(array).values, Values(array.size(), 0x1p-8)};
  };
  for (const Index width : widths_for(device)) {
    for (const Operator* op :
         {&operator_named("layer_norm", "bare"), &operator_named("group_norm", "bare, in one group")}) {
      CAPTURE(device, op->function, width);
      const Values x = Random(5).uniform(2 * width, 1e4 - std::sqrt(3), 1e4 + std::sqrt(3));
      const Trial trial(device, {.op = op, .type = Type::float32, .shape = {2, width}, .values = {{0, x}}});
      op->forward(trial.forward_call());
      op->backward(trial.backward_call());
      check_close("y", trial.result->read(), within_four_gaps(trial.expected), Type::float32);
      check_close("x's gradient", trial.gradients[0]->read(), within_four_gaps(trial.expected_gradients()[0]),
                  Type::float32);
    }
  }
}

/// What spectral_norm() takes, with random u and v.
struct Spectral {
  Spectral(const Device& device, Type type, Index rows, Index columns, const Values& values,
           const Layout& layout = {})
      : weight(device, type, {rows, columns}, values, layout),
        u(device, Type::float32, {rows}, Random(6).uniform(rows, -0.5, 1), layout),
        v(device, Type::float32, {columns}, Random(7).uniform(columns, -0.5, 1), layout),
        out(device, type, {rows, columns}, {}, layout),
        sigma(device, Type::float32, {1}) {}

  void run(const Device& device, const ml::SpectralNormOptions& options) const {
    ml::spectral_norm(device, weight.view(), u.view(), v.view(), out.view(), sigma.view(), options);
  }

  Tensor weight, u, v, out, sigma;
};

TEST_CASE("spectral norm updates u, then v, as often as it is told") {
  const Device device = GENERATE(all_kernels());
  Random random(9);
  for (const Extents& shape : std::vector<Extents>{{1, 1}, {1, 9}, {9, 1}, {33, 64}, {2001, 3}, {3, 2001}}) {
    for (const Type type : layer_types) {
      for (const int iterations : {0, 1, 2}) {
        const Layout layout = matrix_layout(random.pick(all_spacings), random.coin());
        check_power_iteration(device, type, shape, layout, {iterations});
      }
    }
  }
  check_power_iteration(device, Type::float32, {5, 7}, {}, {.epsilon = 50});
}

TEST_CASE("spectral norm converges to the greatest singular value, in one call or over many") {
  const Device device = GENERATE(all_kernels());
  const Index rows = 37, columns = 90;
  // The sine transform's orthonormal vectors.
  const auto sine = [](double k, Index i, Index size) {
    const auto ends = static_cast<double>(size + 1);
    return std::sqrt(2 / ends) * std::sin(std::numbers::pi * k * static_cast<double>(i + 1) / ends);
  };
  const Values singular_values{1, 2, 3, 0.5, 2.25};
  Values weight(rows * columns);
  for (Index at = 0; at < rows * columns; ++at) {
    for (int k = 0; k < 5; ++k)
      weight[at] += singular_values[k] * sine(k + 1, at / columns, rows) * sine(k + 4, at % columns, columns);
  }
  const Spectral once(device, Type::float32, rows, columns, weight),
      often(device, Type::float32, rows, columns, weight);
  once.run(device, {.iterations = 40});
  for (int call = 0; call < 40; ++call) often.run(device, {});

  Values left(rows);
  for (Index i = 0; i < rows; ++i) left[i] = std::abs(sine(3, i, rows));
  for (double& value : weight) value /= 3;
  for (const Spectral* s : {&once, &often}) {
    check_close("sigma", s->sigma.read(), {{3}, {1e-5}}, Type::float32);
    check_close("u", magnitudes(s->u.read()), {left, Values(rows, 1e-5)}, Type::float32);
    check_close("out", s->out.read(), {weight, Values(rows * columns, 1e-6)}, Type::float32);
  }
}

TEST_CASE("a zero weight leaves spectral norm's u and v at 0, not NaN") {
  const Device device = GENERATE(all_kernels());
  const Spectral s(device, Type::float32, 3, 4, Values(12, 0));
  s.run(device, {});
  check_equal(s.u.read(), Values(3, 0));
  check_equal(s.v.read(), Values(4, 0));
  check_equal(s.sigma.read(), {0});
}

}  // namespace

void check_power_iteration(const Device& device, Type type, const Extents& shape, const Layout& layout,
                           const ml::SpectralNormOptions& options) {
  CAPTURE(device, name_of(type), shape, layout, options.iterations, options.epsilon);
  const Spectral s(device, type, shape[0], shape[1], Random(8).uniform(count_of(shape), -0.5, 1), layout);
  s.run(device, options);
  const Array weight(shape, s.weight.values());
  Array u({shape[0]}, s.u.values()), v({shape[1]}, s.v.values());
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    u = exact::unit_product(weight, v, options.epsilon);
    v = exact::unit_product(transpose(weight), u, options.epsilon);
  }
  Array sigma(Extents{1});
  sigma[0] = exact::singular_value(weight, u, v);
  check_close("u", s.u.read(), allowing(u), Type::float32);
  check_close("v", s.v.read(), allowing(v), Type::float32);
  check_close("sigma", s.sigma.read(), allowing(sigma), Type::float32);
  check_within("out", s.out.read(), allowing(exact::spectral_norm(weight, u, v)), type);
  CHECK(s.weight.untouched());
  if (options.iterations == 0) CHECK((s.u.untouched() && s.v.untouched()));
}

}  // namespace gridkeel::testing

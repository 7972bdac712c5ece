// Softmaxes and norms. A value is the bytes read and written a second, with each tensor counted once.

#include <cmath>
#include <numeric>

#include "gridkeel/ml/normalization.hpp"
#include "layers/row_operator.hpp"
#include "verify/worse.hpp"

namespace gridkeel::bench {
namespace {

using ml::ElementType;

constexpr Index elements = Index{1} << 28;
constexpr SpeedUnit unit = SpeedUnit::gigabytes_a_second;

Index rows_of(const Operand& x) { return elements / count_of(x.extents); }

/// Gives each value the sum of its run.
Values run_sums(Values values, Index run) {
  for (auto first = values.begin(); first != values.end(); first += run) {
    std::fill(first, first + run, std::accumulate(first, first + run, 0.0));
  }
  return values;
}

Values products(Values a, const Values& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] *= b[i];
  return a;
}

RowOperator softmax(const Operand& x, bool logarithm) {
  const auto formula = [=](const std::vector<Values>& in) {
    Values y = in[0];
    for (double& value : y) value = std::exp(value);
    const Values sums = run_sums(y, x.extents[0]);
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = logarithm ? std::log(y[i] / sums[i]) : y[i] / sums[i];
    return std::vector<Values>{y};
  };
  const auto run = [=](const Device& on, const Views& in, const Views& out) {
    (logarithm ? ml::log_softmax : ml::softmax)(on, in[0], out[0], -1);
  };
  return {rows_of(x), {x}, {x}, run, formula};
}

RowOperator softmax_backward(const Operand& x, bool logarithm) {
  const auto formula = [=](const std::vector<Values>& in) {
    const Values &y = in[0], &y_gradient = in[1];
    const Values sums = run_sums(logarithm ? y_gradient : products(y, y_gradient), x.extents[0]);
    Values gradient(y.size());
    for (std::size_t i = 0; i < y.size(); ++i) {
      gradient[i] = logarithm ? y_gradient[i] - std::exp(y[i]) * sums[i] : y[i] * (y_gradient[i] - sums[i]);
    }
    return std::vector<Values>{gradient};
  };
  const auto run = [=](const Device& on, const Views& in, const Views& out) {
    (logarithm ? ml::log_softmax_backward : ml::softmax_backward)(on, in[0], in[1], out[0], -1);
  };
  const auto prepare = [=](const Device& on, const Views& in) { softmax(x, logarithm).run(on, in, in); };
  return {rows_of(x), {x, x}, {x}, run, formula, prepare};
}

/// Statistics are taken over runs of x, and a parameter's element serves `spread` neighbours. Only a centred
/// norm has a bias. The inputs are x, the weight, that bias, and for the backward pass y's gradient.
struct Norm {
  Index run, spread;
  bool centred;
  double epsilon;

  Values means(Values values) const {
    values = run_sums(std::move(values), run);
    for (double& value : values) value /= run;
    return values;
  }

  Values centre(Values values) const {
    if (!centred) return values;
    const Values mean = means(values);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= mean[i];
    return values;
  }

  Values inverse_deviations(const Values& offsets) const {
    Values inverses = means(products(offsets, offsets));
    for (double& value : inverses) value = 1 / std::sqrt(value + epsilon);
    return inverses;
  }

  std::vector<Values> forward(const std::vector<Values>& in) const {
    const Values offsets = centre(in[0]);
    Values y = products(offsets, inverse_deviations(offsets));
    for (std::size_t i = 0; i < y.size(); ++i) {
      const std::size_t k = i / spread % in[1].size();
      y[i] = in[1][k] * y[i] + (centred ? in[2][k] : 0);
    }
    return {y};
  }

  /// With z the normalised x and g = weight dy: dx = (g - mean g - z mean(g z)) / deviation.
  std::vector<Values> backward(const std::vector<Values>& in) const {
    const Values offsets = centre(in[0]), inverses = inverse_deviations(offsets);
    const Values z = products(offsets, inverses);
    Values g = in.back(), by_weight(in[1].size()), by_bias(in[1].size());
    for (std::size_t i = 0; i < g.size(); ++i) {
      const std::size_t k = i / spread % in[1].size();
      by_weight[k] += g[i] * z[i];
      by_bias[k] += g[i];
      g[i] *= in[1][k];
    }
    const Values along_z = means(products(g, z));
    Values by_x = centre(g);
    for (std::size_t i = 0; i < g.size(); ++i) by_x[i] = (by_x[i] - z[i] * along_z[i]) * inverses[i];
    return {by_x, by_weight, by_bias};
  }
};

RowOperator norm_pass(const Operand& x, const Norm& norm, bool backward,
                      const decltype(RowOperator::run)& run) {
  std::vector<Operand> arguments(norm.centred ? 3 : 2, {x.type, {x.extents[0]}, true});
  arguments[0] = x;
  if (!backward) {
    return {rows_of(x), arguments, {x}, run, [=](const std::vector<Values>& in) { return norm.forward(in); }};
  }
  std::vector<Operand> inputs = arguments;
  inputs.push_back(x);
  return {rows_of(x), inputs, arguments, run,
          [=](const std::vector<Values>& in) { return norm.backward(in); }};
}

RowOperator layer_norm(const Operand& x, bool backward) {
  const auto run = [=](const Device& on, const Views& in, const Views& out) {
    if (!backward) return ml::layer_norm(on, in[0], out[0], {in[1], in[2]});
    ml::layer_norm_backward(on, in[0], in[3], {out[0], out[1], out[2]}, {in[1], in[2]});
  };
  return norm_pass(x, {x.extents[0], 1, true, 1e-5}, backward, run);
}

RowOperator rms_norm(const Operand& x, bool backward) {
  const auto run = [=](const Device& on, const Views& in, const Views& out) {
    if (!backward) return ml::rms_norm(on, in[0], out[0], {in[1]});
    ml::rms_norm_backward(on, in[0], in[2], {out[0], out[1]}, {in[1]});
  };
  return norm_pass(x, {x.extents[0], 1, false, 0x1p-23}, backward, run);
}

RowOperator group_norm(bool channels_last, bool backward) {
  static constexpr Index channels = 256, side = 32, groups = 32;
  const auto run = [=](const Device& on, const Views& in, const Views& out) {
    if (!backward) return ml::group_norm(on, in[0], groups, out[0], {in[1], in[2]});
    ml::group_norm_backward(on, in[0], groups, in[3], {out[0], out[1], out[2]}, {in[1], in[2]});
  };
  return norm_pass({ElementType::bfloat16, {channels, side, side}, false, {channels_last}},
                   {channels / groups * side * side, side * side, true, 1e-5}, backward, run);
}

Workload slower_norm(const std::string& id, const Operand& x, bool backward) {
  const double max_error = max_error_of(x.type);
  return {id, max_error, [=](const Device& device) {
            const Measurement layer = measure_streaming(device, layer_norm(x, backward), unit, max_error);
            const Measurement rms = measure_streaming(device, rms_norm(x, backward), unit, max_error);
            Measurement slower = layer.value < rms.value ? layer : rms;
            slower.error = apps::worse(layer.error, rms.error);
            slower.details["layer_gb_s"] = layer.value;
            slower.details["rms_gb_s"] = rms.value;
            return slower;
          }};
}

}  // namespace

std::vector<Workload> row_workloads() {
  constexpr ElementType bf16 = ElementType::bfloat16;
  const Operand usual{bf16, {8192}};
  const std::pair<std::string, Operand> shapes[] = {{"", usual},
                                                    {".awkward", {bf16, {1000}}},
                                                    {".wide", {bf16, {12288}}},
                                                    {".odd", {bf16, {50257}}},
                                                    {".long", {bf16, {262145}}},
                                                    {".short", {bf16, {64}}},
                                                    {".float", {ElementType::float32, {8192}}}};
  std::vector<Workload> workloads;
  const auto add = [&](const std::string& id, const RowOperator& op) {
    workloads.push_back(streaming_workload(id, op, unit));
  };
  for (const auto& [name, x] : shapes) add("rows.softmax" + name, softmax(x, false));
  add("rows.softmax.backward", softmax_backward(usual, false));
  add("rows.log_softmax", softmax(usual, true));
  add("rows.log_softmax.backward", softmax_backward(usual, true));
  for (const auto& [name, x] : shapes) workloads.push_back(slower_norm("rows.norm" + name, x, false));
  workloads.push_back(slower_norm("rows.norm.backward", usual, true));
  workloads.push_back(slower_norm("rows.norm.awkward.backward", shapes[1].second, true));
  add("rows.group_norm", group_norm(false, false));
  add("rows.group_norm.backward", group_norm(false, true));
  add("rows.group_norm.nhwc", group_norm(true, false));
  add("rows.group_norm.nhwc.backward", group_norm(true, true));
  return workloads;
}

}  // namespace gridkeel::bench

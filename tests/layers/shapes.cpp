// Every operator of the table, over shapes, layouts and options.

#include <algorithm>

#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

/// The general forms of the operators that work on rows, and of two that do not.
Operators row_operators() {
  Operators chosen{&operator_named("add"), &operator_named("mse_loss"),
                   &operator_named("cross_entropy", "of weighted probabilities")};
  for (const Operator* op : operators(true)) {
    if (op->fit({}) != Extents{}) chosen.push_back(op);
  }
  return chosen;
}

std::vector<Extents> around(Index rows, const std::vector<Index>& widths) {
  std::vector<Extents> shapes;
  for (const Index width : widths) {
    for (const Index step : {-1, 0, 1}) shapes.push_back({rows, width + step});
  }
  return shapes;
}

/// One case in three, so that each operator meets each shape, and in turn each type.
std::vector<Case> in_one_type(const std::vector<Case>& cases) {
  Random random(3);
  std::vector<Case> kept;
  for (Index first = 0; first < std::ssize(cases); first += 3)
    kept.push_back(cases[first + random.between(0, 2)]);
  return kept;
}

/// Each case under each set of layouts.
std::vector<Case> laid_out(const std::vector<Case>& cases, const std::vector<std::vector<Layout>>& sets) {
  std::vector<Case> all;
  for (Case chosen : cases) {
    for (const std::vector<Layout>& layouts : sets) {
      chosen.layouts = layouts;
      ++chosen.seed;
      all.push_back(chosen);
    }
  }
  return all;
}

Layout moved(Index shift) { return {.spacing = Spacing::packed, .shift = shift}; }

TEST_CASE("every layer kernel runs once") {
  const Device device = GENERATE(all_kernels());
  check_all(device, in_one_type(cases_of(operators(), {{5, 24}})), 1);
  const Operators general = operators(true);
  check_all(device, laid_out(in_one_type(cases_of(general, {{3, 333}})), {{moved(1)}, {{Spacing::spread}}}),
            1);
  check_all(device, cases_of(general, {{2, 8192}}, {Type::bfloat16}), 4);
  const Operators few{&operator_named("softmax"), &operator_named("layer_norm"),
                      &operator_named("cross_entropy")};
  check_all(device, cases_of(few, {{1, 262'145}}, {Type::float16}), 3);
  const Operators with_parameters{&operator_named("layer_norm"), &operator_named("dynamic_tanh")};
  check_all(device, cases_of(with_parameters, {{70, 37}, {70, 40}}), 1);
  check_all(device, cases_of({&operator_named("layer_norm")}, {{33, 1040}}, {Type::bfloat16}), 1);
  check_quantization(device, {{2, 32}, {3, 333}}, 2);
  check_quantization(device, {{1, 8192}}, 9);
  check_power_iteration(device, Type::float32, {37, 333}, {}, {});
}

TEST_CASE("every layer operator meets its reference at widths 1, 3 and 1000") {
  const Device device = GENERATE(all_kernels());
  check_all(device, cases_of(operators(), {{7, 1}, {6, 3}}), 1);
  check_all(device, cases_of(operators(), {{4, 1000}}), 3);
}

TEST_CASE("every loss takes every reduction, in its own type and in float") {
  const Device device = GENERATE(all_kernels());
  Operators losses = operators();
  std::erase_if(losses, [](const Operator* op) { return op->result != Result::terms; });
  std::vector<Case> cases;
  for (Case chosen : cases_of(losses, {{11}, {4, 3, 9}})) {
    for (const Reduction reduction : all_reductions) {
      for (const Floats floats : {Floats::none, Floats::all}) {
        chosen.reduction = reduction;
        chosen.floats = floats;
        cases.push_back(chosen);
      }
    }
  }
  check_all(device, cases, 3);
}

TEST_CASE("parameters and their gradients may each be float") {
  const Device device = GENERATE(all_kernels());
  Operators chosen = operators();
  std::erase_if(chosen, [](const Operator* op) {
    return std::ranges::none_of(op->inputs, [](const Input& input) { return input.role == Role::parameter; });
  });
  std::vector<Case> cases;
  for (Case one : cases_of(chosen, {{6, 40}, {3, 301}}, {Type::float16, Type::bfloat16})) {
    for (const Floats floats : {Floats::none, Floats::all, Floats::some, Floats::some}) {
      one.floats = floats;
      ++one.seed;
      cases.push_back(one);
    }
  }
  check_all(device, cases, 2);
}

TEST_CASE("layer operators take rows around 8, 32, 256 and 1024 wide") {
  const Device device = GENERATE(all_kernels());
  check_all(device, cases_of(operators(), around(5, {8, 32})), 9);
  check_all(device, cases_of(operators(), around(3, {256, 1024})), 18);
}

TEST_CASE("layer operators take rows around 4096 and 8192 wide") {
  const Device device = GENERATE(all_kernels());
  check_all(device, cases_of(operators(true), around(3, {4096, 8192})), 18);
}

TEST_CASE("row operators take rows around 32768 wide", "[large]") {
  const Device device = GENERATE(fast_kernels());
  check_all(device, cases_of(row_operators(), around(2, {32'768})), 9);
}

TEST_CASE("row operators take rows around 65536 wide", "[large]") {
  const Device device = GENERATE(fast_kernels());
  check_all(device, in_one_type(cases_of(row_operators(), around(2, {65'536}))), 3);
}

TEST_CASE("layer operators take rows 262,145 wide", "[large]") {
  const Device device = GENERATE(fast_kernels());
  check_all(device, in_one_type(cases_of(operators(true), {{2, 262'145}})), 1);
}

TEST_CASE("softmaxes and norms take a row beyond a cluster's shared memory", "[large]") {
  const Device device = GENERATE(fast_kernels());
  Operators chosen;
  for (const char* name : {"softmax", "log_softmax", "layer_norm", "rms_norm", "group_norm"}) {
    chosen.push_back(&operator_named(name));
  }
  check_all(device, cases_of(chosen, {{1, 1'500'003}}, {Type::float32}), 5);
}

TEST_CASE("losses take a row beyond a cluster's shared memory", "[large]") {
  const Device device = GENERATE(fast_kernels());
  Operators chosen;
  for (const char* name : {"cross_entropy", "js_divergence", "cosine_loss", "triplet_loss"}) {
    chosen.push_back(&operator_named(name));
  }
  check_all(device, cases_of(chosen, {{1, 1'500'003}}, {Type::float32}), 4);
}

TEST_CASE("layer operators take many short rows", "[large]") {
  const Device device = GENERATE(fast_kernels());
  check_all(device, in_one_type(cases_of(operators(true), {{70'001, 3}, {9001, 16}})), 2);
}

TEST_CASE("layer operators take more rows of middling width than a GPU runs at once", "[large]") {
  const Device device = GENERATE(fast_kernels());
  check_all(device, in_one_type(cases_of(row_operators(), {{1201, 200}, {301, 1032}})), 4);
}

TEST_CASE("norms sum their parameters' gradients over many rows of each width", "[large]") {
  const Device device = GENERATE(fast_kernels());
  const Operators norms{&operator_named("layer_norm"), &operator_named("rms_norm")};
  std::vector<Extents> shapes{{1027, 8}, {301, 72}, {1100, 264}};
  for (const Index width : {16, 256, 1000, 1032, 4096, 8192, 8200, 16'384, 16'392})
    shapes.push_back({37, width});
  check_all(device, cases_of(norms, shapes), 6);
}

TEST_CASE("a norm of many rows gives any choice of its gradients") {
  const Device device = GENERATE(all_kernels());
  Operators norms = operators();
  std::erase_if(
      norms, [](const Operator* op) { return op->function != "layer_norm" && op->function != "rms_norm"; });
  std::vector<Case> cases;
  for (Case chosen : cases_of(norms, {{35, 3, 16}})) {
    for (chosen.wanted = 1; chosen.wanted < 8; ++chosen.wanted, ++chosen.seed) cases.push_back(chosen);
  }
  check_all(device, laid_out(cases, {{{Spacing::packed}}, {{Spacing::aligned}, {Spacing::packed, -2, -1}}}),
            10);
}

TEST_CASE("many packed rows of odd width may share parameters", "[large]") {
  const Device device = GENERATE(fast_kernels());
  const Operators chosen{&operator_named("add"), &operator_named("add", "to a row"),
                         &operator_named("multiply"), &operator_named("dynamic_tanh"),
                         &operator_named("layer_norm")};
  const std::vector<Case> cases = in_one_type(cases_of(chosen, {{533, 1001}, {528, 1001}, {175'003, 3}}));
  check_all(device, laid_out(cases, {{{Spacing::packed}}}), 1);
  Case in_place = cases_of({&operator_named("add")}, {{533, 1001}}, {Type::bfloat16}).front();
  in_place.overwritten = 0;
  check_all(device, laid_out({in_place}, {{{Spacing::packed}}, {moved(1)}}), 1);
}

TEST_CASE("sums along leading axes may be long", "[large]") {
  const Device device = GENERATE(fast_kernels());
  const Operators chosen{&operator_named("softmax", "along the first axis"),
                         &operator_named("log_softmax", "along the second axis"),
                         &operator_named("add", "across middle axes"),
                         &operator_named("multiply", "a row by a column"),
                         &operator_named("multiply", "by a scalar"),
                         &operator_named("dynamic_tanh", "a weight for each row"),
                         &operator_named("group_norm", "in up to three groups")};
  check_all(device, in_one_type(cases_of(chosen, {{9001, 3, 5}, {3, 9000, 5}, {40, 48, 72}})), 3);
}

TEST_CASE("layer operators take every spacing") {
  const Device device = GENERATE(all_kernels());
  std::vector<std::vector<Layout>> sets(1);
  for (const Spacing spacing : all_spacings) {
    sets[0].push_back({spacing});
    sets.push_back({{spacing}});
  }
  check_all(device, laid_out(cases_of(operators(), {{2, 3, 37}}), sets), 7);
  check_all(device, laid_out(in_one_type(cases_of(operators(true), {{3, 2100}})), sets), 14);
}

TEST_CASE("layer operators take transposed and broadcast tensors") {
  const Device device = GENERATE(all_kernels());
  const Layout packed{Spacing::packed}, by_columns{Spacing::packed, -2, -1},
      reversed{Spacing::aligned, 0, -1};
  const auto repeating = [](int axis) { return Layout{.spacing = Spacing::packed, .repeated = axis}; };
  const std::vector<std::vector<Layout>> sets{{by_columns},
                                              {reversed},
                                              {packed, by_columns, reversed},
                                              {{Spacing::padded, 0, 1}, packed},
                                              {packed, repeating(0)},
                                              {packed, repeating(1)},
                                              {packed, repeating(2)}};
  check_all(device, laid_out(cases_of(operators(), {{4, 6, 24}, {9, 35}}), sets), 14);
}

TEST_CASE("layer operators take unaligned pointers, alike and unlike") {
  const Device device = GENERATE(all_kernels());
  const std::vector<std::vector<Layout>> sets{
      {moved(1)}, {moved(2)}, {moved(7)}, {moved(0), moved(1)}, {moved(0), moved(2), moved(3), moved(4)}};
  check_all(device, laid_out(cases_of(operators(true), {{2}, {5, 64}, {5, 203}}), sets), 5);
  check_all(device, laid_out(in_one_type(cases_of(operators(true), {{3, 5001}})), sets), 20);
}

TEST_CASE("a sum's tensors may be misaligned by any number of elements") {
  const Device device = GENERATE(all_kernels());
  std::vector<std::vector<Layout>> sets;
  for (Index shift = 1; shift < 8; ++shift) sets.insert(sets.end(), 3, {moved(0), moved(shift)});
  check_all(device, laid_out(cases_of({&operator_named("add")}, {{203}}), sets), 1);
}

TEST_CASE("very wide rows may be unaligned, strided and overwritten", "[large]") {
  const Device device = GENERATE(fast_kernels());
  const Operators chosen{&operator_named("softmax"), &operator_named("layer_norm"),
                         &operator_named("cross_entropy")};
  std::vector<Case> cases = laid_out(in_one_type(cases_of(chosen, {{3, 20'001}, {2, 150'001}})),
                                     {{moved(3)}, {moved(0), moved(1), moved(2)}, {{Spacing::spread}}});
  for (Case& one : cases) {
    if (one.op->in_place_inputs > 0 && one.seed % 2 == 0) one.overwritten = 0;
  }
  check_all(device, cases, 3);
}

TEST_CASE("layer operators work in place where they say so") {
  const Device device = GENERATE(all_kernels());
  std::vector<Case> cases;
  for (Case chosen : laid_out(cases_of(operators(), {{3, 5, 7}, {2, 1027}}),
                              {{{Spacing::packed}}, {{Spacing::shifted}, {Spacing::spread, -2, -1}}})) {
    for (int input = 0; input < chosen.op->in_place_inputs; ++input) {
      chosen.overwritten = input;
      if (chosen.op->inputs[input].shape(chosen.shape) == chosen.shape) cases.push_back(chosen);
    }
  }
  check_all(device, cases, 4);
}

TEST_CASE("layer operators take empty tensors, and tensors without axes") {
  const Device device = GENERATE(all_kernels());
  check_all(device, cases_of(operators(), {{0, 5}, {3, 0}, {0}, {2, 0, 4}, {}, {1}}), 3);
}

TEST_CASE("layer operators take as many axes as a tensor may have") {
  const Device device = GENERATE(all_kernels());
  const std::vector<Case> cases = in_one_type(cases_of(operators(), {{2, 3, 2, 2, 2, 2, 2, 3}}));
  check_all(device, laid_out(cases, {{{Spacing::packed}}, {{Spacing::padded}, {Spacing::packed, 1, 5}}}), 1);
}

TEST_CASE("layer operators meet their references on random shapes and layouts") {
  const Device device = GENERATE(all_kernels());
  Random random(2024);
  std::vector<Case> cases;
  for (int round = 0; round < 24; ++round) {
    for (const Operator* op : operators()) {
      const Index rank = random.between(1, round < 4 ? 7 : 4);
      Extents shape(rank);
      for (Index& extent : shape) extent = random.between(1, rank > 4 ? 3 : 6);
      if (rank < 4)
        shape[random.between(0, rank - 1)] = random.between(1, Index{1} << random.between(3, 10 - rank));
      for (Case chosen : cases_of({op}, {shape}, {random.pick(layer_types)})) {
        chosen.reduction = random.pick(all_reductions);
        chosen.floats = Floats::some;
        chosen.seed = random.between(0, 1'000'000);
        for (Index extra = random.between(0, 2); extra > 0; --extra) {
          const Spacing spacing = random.pick(all_spacings);
          chosen.layouts.push_back(
              {spacing, static_cast<int>(random.between(0, 7)), -1, {}, random.between(0, 3)});
        }
        cases.push_back(chosen);
      }
    }
  }
  check_all(device, cases, 4);
}

}  // namespace
}  // namespace gridkeel::testing

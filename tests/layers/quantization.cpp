// Quantisation, which must meet its definition exactly.

#include "gridkeel/ml/quantization.hpp"

#include <cmath>

#include "gridkeel/ml/gemm.hpp"
#include "gridkeel/reference/layers/quantization.hpp"
#include "layers/checks.hpp"

namespace gridkeel::testing {
namespace {

const std::vector<Type> code_types{Type::int8, Type::float8_e4m3, Type::float8_e5m2};

exact::Code code_of(Type type) {
  if (type == Type::int8) return exact::Code::int8;
  return type == Type::float8_e4m3 ? exact::Code::float8_e4m3 : exact::Code::float8_e5m2;
}

struct Quantized {
  Type type, code;
  Extents shape, scales;
  Layout in = {Spacing::packed}, out = {Spacing::packed};
};

/// Holds q to the definition for these scales, and what dequantize() makes of it. Returns that.
Values check_codes(const Device& device, const Quantized& form, const Tensor& x, const Tensor& scales,
                   const Tensor& q) {
  const Values found = scales.read();
  const Array each = broadcast(Array(found.size() == 1 ? Extents{} : form.scales, found), form.shape);
  Values codes = x.values(), restored = codes;
  for (Index i = 0; i < each.size(); ++i) {
    codes[i] = exact::quantize(code_of(form.code), codes[i], each[i].value);
    restored[i] = rounded(form.type, exact::dequantize(codes[i], each[i].value));
  }
  check_equal(q.read(), codes);
  CHECK(x.untouched());
  const Tensor back(device, form.type, form.shape, {}, form.out);
  ml::dequantize(device, q.view(), scales.view(), back.view());
  check_equal(back.read(), restored);
  return restored;
}

Values check_quantize(const Device& device, const Quantized& form, const Values& values) {
  CAPTURE(device, name_of(form.type), name_of(form.code), form.shape, form.scales, form.in, form.out);
  const Tensor x(device, form.type, form.shape, values, form.in),
      q(device, form.code, form.shape, {}, form.out);
  const Tensor scales(device, Type::float32, form.scales, {}, form.out);
  ml::quantize(device, x.view(), q.view(), scales.view());
  const Values stored = x.values();
  Values expected(count_of(form.scales));
  for (Index i = 0; i < std::ssize(expected); ++i) {
    expected[i] = exact::quantization_scale(code_of(form.code),
                                            block_of(stored, i, std::ssize(stored) / std::ssize(expected)));
  }
  check_equal(scales.read(), expected);
  return check_codes(device, form, x, scales, q);
}

Values check_quantize_with(const Device& device, const Quantized& form, const Values& values,
                           const Values& given) {
  CAPTURE(device, name_of(form.type), name_of(form.code), form.shape, form.scales, form.in, form.out);
  const Tensor x(device, form.type, form.shape, values, form.in),
      q(device, form.code, form.shape, {}, form.out);
  const Tensor scales(device, Type::float32, form.scales, given, form.out);
  ml::quantize_with(device, x.view(), scales.view(), q.view());
  return check_codes(device, form, x, scales, q);
}

Extents one_for_each_row(Extents shape) {
  if (!shape.empty()) shape.back() = 1;
  return shape;
}

/// Each row has a size of its own, and its greatest value at an end or anywhere.
Values uneven_rows(Random& random, const Extents& shape) {
  Values values = random.uniform(count_of(shape));
  const Index width = shape.empty() ? 1 : shape.back();
  for (Index first = 0; first < std::ssize(values); first += width) {
    values[first + random.pick<Index>({0, width - 1, random.between(0, width - 1)})] =
        random.coin() ? 1.25 : -1.25;
    const double size = std::exp2(random.uniform(1, -6, 6)[0]);
    for (Index i = first; i < first + width; ++i) values[i] *= size;
  }
  return values;
}

TEST_CASE("quantize finds a scale for the tensor or for each row, and rounds by the definition") {
  const Device device = GENERATE(all_kernels());
  check_quantization(device,
                     {{}, {0}, {0, 5}, {3, 0}, {7, 1}, {6, 3}, {2, 3, 15}, {5, 16}, {5, 17}, {3, 257}}, 1);
  check_quantization(device, {{4, 1000}, {3, 1024}, {3, 4097}, {2, 8192}, {3001, 5}}, 6);
}

TEST_CASE("quantize takes wide rows", "[large]") {
  const Device device = GENERATE(fast_kernels());
  check_quantization(device, {{3, 32'769}, {2, 65'536}, {1, 262'145}}, 9);
  const Extents shape{2, 1'500'003};
  Random random(2);
  check_quantize(device, {Type::float16, Type::int8, shape, {2, 1}}, uneven_rows(random, shape));
}

TEST_CASE("quantisation takes any layout, and given scales broadcast") {
  const Device device = GENERATE(all_kernels());
  Random random(3);
  const auto any_layout = [&] {
    return random.coin() ? Layout{.spacing = Spacing::packed, .shift = random.between(0, 3)}
                         : matrix_layout(random.pick(all_spacings), random.coin());
  };
  for (int trial = 0; trial < (is_gpu(device) ? 400 : 100); ++trial) {
    const Extents shape{random.between(1, 3), random.between(1, 5), random.pick<Index>({1, 7, 32, 101, 304})};
    Quantized form{random.pick(layer_types),
                   random.pick(code_types),
                   shape,
                   random.coin() ? Extents{1} : one_for_each_row(shape),
                   any_layout(),
                   any_layout()};
    if (trial % 8 == 0) form.in.repeated = random.between(0, 2);
    const Values values = uneven_rows(random, shape);
    check_quantize(device, form, values);
    form.scales =
        random.pick<Extents>({{}, {1, 1, 1, 1}, {shape[2]}, {shape[1], 1}, {shape[0], 1, shape[2]}, shape});
    check_quantize_with(device, form, values, random.uniform(count_of(form.scales), 0.01, 0.3));
  }
}

TEST_CASE("quantisation sends ties to even codes, and keeps within the finite ones") {
  const Device device = GENERATE(all_kernels());
  const auto codes = [&](Type code, const Values& values) {
    return check_quantize_with(device, {Type::float32, code, {std::ssize(values)}, {1}}, values, {1});
  };
  const double nan = not_a_number;
  check_equal(codes(Type::int8,
                    {0.5, 1.5, 2.5, -0.5, -1.5, 126.5, 127.5, -127.5, -129, 1e30, infinity, -infinity, nan}),
              {0, 2, 2, 0, -2, 126, 127, -128, -128, 127, 127, -128, 0});
  check_equal(codes(Type::float8_e4m3, {17, 19, -0x1p-10, 0x3p-10, 464, 480, -1e30, infinity, nan}),
              {16, 20, 0, 0x1p-8, 448, 448, -448, 448, nan});
  check_equal(codes(Type::float8_e5m2, {9, 11, 0x1p-17, -0x3p-17, 61440, 1e30, -infinity, nan}),
              {8, 12, 0, -0x1p-15, 57344, 57344, -57344, nan});

  // Every code, every tie, and the floats on either side of them.
  Values values;
  for (int exponent = -26; exponent <= 9; ++exponent) {
    for (int digits = 128; digits < 256; ++digits) {
      const double value = std::ldexp(digits % 3 == 0 ? -digits : digits, exponent);
      values.insert(values.end(), {value, value * (1 + 0x1p-23), value * (1 - 0x1p-23)});
    }
  }
  for (const Type code : code_types) codes(code, values);
}

TEST_CASE("zeros have the least scale, and a NaN or an infinity spoils its own row's alone") {
  const Device device = GENERATE(all_kernels());
  const Index width = GENERATE(3, 1001);
  Values values = Random(4).uniform(5 * width);
  std::fill_n(values.begin(), width, 0);
  values[width + 1] = not_a_number;
  values[3 * width - 1] = -infinity;
  values[3 * width] = not_a_number;
  values[3 * width + 2] = infinity;
  for (const Type type : layer_types) {
    for (const Type code : code_types) {
      const Values restored = check_quantize(device, {type, code, {5, width}, {5, 1}}, values);
      check_equal(block_of(restored, 0, width), Values(width, 0));
      CHECK(all_finite(block_of(restored, 4, width)));
      check_quantize(device, {type, code, {5, width}, {1}}, values);
      check_quantize(device, {type, code, {width}, {1}}, block_of(values, 2, width));
    }
  }
}

TEST_CASE("a round trip errs by half a step at most") {
  const Device device = GENERATE(all_kernels());
  const Tensor x(device, Type::float32, {1000}, Random(5).uniform(1000, -3, 3));
  for (const Type code : code_types) {
    Expected expected{x.values(), {}};
    for (const double value : expected.values) {
      expected.errors.push_back(1e-5 +
                                (code == Type::int8 ? 3.0 / 254 : unit_roundoff(code) * std::abs(value)));
    }
    check_close("x", check_quantize(device, {Type::float32, code, {1000}, {}}, x.values()), expected,
                Type::float32);
  }
}

TEST_CASE("gemm takes quantize's codes and scales as they are") {
  const Device device = GENERATE(all_kernels());
  const bool by_rows = GENERATE(false, true);
  const Index m = 24, n = 40, k = 128;
  Random random(6);
  const Tensor x(device, Type::float32, {m, k}, uneven_rows(random, {m, k})),
      w(device, Type::float32, {n, k}, uneven_rows(random, {n, k}));
  const Tensor x_codes(device, Type::float8_e4m3, {m, k}), w_codes(device, Type::float8_e4m3, {n, k});
  const Tensor x_scales(device, Type::float32, {by_rows ? m : 1, 1}),
      w_scales(device, Type::float32, {by_rows ? n : 1, 1});
  const Tensor y(device, Type::float32, {m, n});
  ml::quantize(device, x.view(), x_codes.view(), x_scales.view());
  ml::quantize(device, w.view(), w_codes.view(), w_scales.view());
  ml::gemm(device, x_codes.view(), w_codes.view().transposed(), y.view(),
           {.a_scale = x_scales.view(), .b_scale = w_scales.view().transposed()});

  const Values a = check_codes(device, {Type::float32, Type::float8_e4m3, {m, k}, x_scales.extents()}, x,
                               x_scales, x_codes);
  const Values b = check_codes(device, {Type::float32, Type::float8_e4m3, {n, k}, w_scales.extents()}, w,
                               w_scales, w_codes);
  // Hopper sums 8-bit products in about 13 bits.
  Expected expected{
      allowing(times_transpose(Array({m, k}, a), Array({n, k}, b))).values,
      allowing(times_transpose(Array({m, k}, magnitudes(a)), Array({n, k}, magnitudes(b)))).values};
  for (double& error : expected.errors) error *= 0x1p-8;
  check_close("y", y.read(), expected, Type::float32);
}

TEST_CASE("quantisation refuses what does not fit, and writes nothing") {
  const Device device = GENERATE(all_kernels());
  const Layout packed{Spacing::packed};
  const Tensor floats(device, Type::float32, {4, 6}, Values(24, 1), packed),
      codes(device, Type::int8, {4, 6}, Values(24, 2), packed);
  const Tensor sizes(device, Type::float32, {4, 1}, Values(4, 3), packed),
      halves(device, Type::float16, {4, 6}, Values(24, 4));
  const Tensor doubles(device, Type::float64, {4, 6}, Values(24, 5));
  const auto refused = [&](const ml::TensorView& x, const ml::TensorView& q, const ml::TensorView& scales) {
    check_refused([&] { ml::quantize(device, x, q, scales); }, {"quantize"});
    check_refused([&] { ml::quantize_with(device, x, scales, q); }, {"quantize_with"});
    check_refused([&] { ml::dequantize(device, q, scales, x); }, {"dequantize"});
  };
  const ml::TensorView x = floats.view(), q = codes.view(), scales = sizes.view();
  refused(doubles.view(), q, scales);
  refused(x, halves.view(), scales);
  refused(x, q, halves.view().window(1, 0, 1));
  refused(x, q.window(1, 0, 5), scales);
  refused(x, q, scales.window(0, 0, 3));
  refused(x, q, reshaped(scales, {4}));
  refused(in_other_space(x), q, scales);
  refused(x, in_other_space(q), scales);
  refused(x, q, in_other_space(scales));
  refused(x, {x.data(), Type::int8, x.space(), {4, 6}}, scales);
  check_refused([&] { ml::quantize(device, x, q, x.window(1, 0, 1)); }, {"quantize"});
  check_refused([&] { ml::quantize(device, x.transposed(), q.transposed(), reshaped(scales, {1, 4})); },
                {"quantize"});
  check_refused([&] { ml::quantize_with(device, x, scales, reshaped(q, {4, 6}, {0, 1})); },
                {"quantize_with"});
  for (const Tensor* tensor : {&floats, &codes, &sizes, &halves, &doubles}) CHECK(tensor->untouched());
}

}  // namespace

void check_quantization(const Device& device, const std::vector<Extents>& shapes, Index share) {
  Random random(1);
  std::vector<Quantized> forms;
  for (const Extents& shape : shapes) {
    for (const Type type : layer_types) {
      for (const Type code : code_types) {
        forms.push_back({type, code, shape, one_for_each_row(shape)});
        forms.push_back({type, code, shape, random.coin() ? Extents{1} : Extents{}});
      }
    }
  }
  for (const Quantized& form : thinned(device, forms, share)) {
    const Values values = uneven_rows(random, form.shape);
    check_quantize(device, form, values);
    check_quantize_with(device, form, values, random.uniform(count_of(form.scales), 0.01, 0.3));
  }
}

}  // namespace gridkeel::testing

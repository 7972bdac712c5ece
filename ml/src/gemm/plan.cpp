#include "gemm/plan.hpp"

#include <fmt/format.h>

namespace gridkeel::ml {
namespace {

Index batches_of(const ConstTensorView& tensor, int own_axes) {
  return tensor.rank() > own_axes ? tensor.extent(0) : 1;
}

void check_batches(const TensorChecks& check, const Named& input, int own_axes, const Named& output,
                   Index batches) {
  const Index given = batches_of(*input.tensor, own_axes);
  if (given == 1 || given == batches) return;
  check.refuse(fmt::format("{} is a batch of {}, but {} one of {}", describe(input), given, describe(output),
                           batches));
}

/// [..., m] as [..., m, 1].
Matrices as_columns(const ConstTensorView& vectors) {
  const Matrices rows = Matrices::of(vectors);
  return {rows.data, rows.type, rows.row_stride, rows.column_stride, 0};
}

/// Everything but the sizes. `view` reads B, C and the options' tensors as matrices.
Product plan(const TensorChecks& check, const Named& a, const Named& b, const Named& c,
             const GemmOptions& options, Matrices (*view)(const ConstTensorView&)) {
  const Named bias("the bias", options.bias), a_scale("a_scale", options.a_scale),
      b_scale("b_scale", options.b_scale);
  check_product_types(check, a, b, c);
  check.type(bias, {c.tensor->type(), ElementType::float32});
  check.type(a_scale, {ElementType::float32});
  check.type(b_scale, {ElementType::float32});
  for (const Named& option : {bias, a_scale, b_scale}) check.broadcasts(option, c);
  check.finite("alpha", options.alpha);
  check.finite("beta", options.beta);
  if (options.activation > Activation::swish) {
    check.refuse(
        fmt::format("activation {} is not one that a product fuses: none, relu, gelu, gelu_tanh or swish",
                    static_cast<int>(options.activation)));
  }
  check.memory({a, b, bias, a_scale, b_scale}, {c});

  const auto optional = [&](const Named& option) {
    return option.tensor ? view(*option.tensor) : Matrices{};
  };
  const Product product{.a = Matrices::of(*a.tensor),
                        .b = view(*b.tensor),
                        .c = view(*c.tensor),
                        .alpha = options.alpha,
                        .beta = options.beta,
                        .bias = optional(bias),
                        .a_scale = optional(a_scale),
                        .b_scale = optional(b_scale),
                        .activation = options.activation};
  if (product.a_scale.column_stride != 0) {
    check.refuse(fmt::format("{} must have one value, or one for each row, as [m, 1]", describe(a_scale)));
  }
  if (product.b_scale.row_stride != 0) {
    check.refuse(
        fmt::format("{} must have one value, or one for each column of {}", describe(b_scale), b.name));
  }
  return product;
}

Product with_sizes(Product product, Index batches, const ConstTensorView& a, Index columns) {
  product.batches = batches;
  product.rows = a.extent(-2);
  product.columns = columns;
  product.depth = a.extent(-1);
  return product;
}

[[noreturn]] void refuse_shapes(const TensorChecks& check, const Named& a, const Named& b, const Named& c) {
  check.refuse(fmt::format("{} times {} does not give {}", describe(a), describe(b), describe(c)));
}

}  // namespace

void check_product_types(const TensorChecks& check, const Named& a, const Named& b, const Named& c) {
  check.float_type(a);
  const ElementType type = a.tensor->type();
  if (bytes_of(type) == 1) {
    check.type(b, {ElementType::float8_e4m3, ElementType::float8_e5m2});
    check.layer_type(c);
  } else {
    check.type(b, {type});
    check.type(c, {type, bytes_of(type) == 2 ? ElementType::float32 : type});
  }
}

Product plan_gemm(const TensorChecks& check, const ConstTensorView& a, const ConstTensorView& b,
                  const ConstTensorView& c, const GemmOptions& options) {
  const Named left("A", a), right("B", b), result("C", c);
  for (const Named& each : {left, right, result}) check.rank(each, 2, 3, "a matrix, or a batch of them");
  if (a.extent(-1) != b.extent(-2) || a.extent(-2) != c.extent(-2) || b.extent(-1) != c.extent(-1)) {
    refuse_shapes(check, left, right, result);
  }
  const Index batches = batches_of(c, 2);
  check_batches(check, left, 2, result, batches);
  check_batches(check, right, 2, result, batches);
  return with_sizes(plan(check, left, right, result, options, Matrices::of), batches, a, c.extent(-1));
}

Product plan_gemv(const TensorChecks& check, const ConstTensorView& a, const ConstTensorView& x,
                  const ConstTensorView& y, const GemmOptions& options) {
  const Named left("A", a), right("x", x), result("y", y);
  check.rank(left, 2, 3, "a matrix, or a batch of them");
  for (const Named& each : {right, result}) check.rank(each, 1, 2, "a vector, or a batch of them");
  if (a.extent(-1) != x.extent(-1) || a.extent(-2) != y.extent(-1)) refuse_shapes(check, left, right, result);
  const Index batches = batches_of(y, 1);
  check_batches(check, left, 2, result, batches);
  check_batches(check, right, 1, result, batches);
  return with_sizes(plan(check, left, right, result, options, as_columns), batches, a, 1);
}

}  // namespace gridkeel::ml

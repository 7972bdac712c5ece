#include "gridkeel/ml/quantization.hpp"

#include "elementwise/arithmetic.hpp"
#include "elementwise/transform.cuh"
#include "rows/for_each_row.cuh"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

/// From the greatest |x|.
struct Scale {
  float largest;

  GK_HD float operator()(float greatest) const {
    constexpr float least = 0x1p-126F;
    const float scale = greatest / largest;
    return scale < least ? least : scale;
  }
};

Scale scale_for(ElementType type) {
  return {type == ElementType::int8 ? 127.0F : type == ElementType::float8_e4m3 ? 448.0F : 57344.0F};
}

struct Inverse {
  GK_HD float operator()(float scale) const { return 1 / scale; }
};

struct Rescaled {
  GK_HD float operator()(float value, float factor) const { return value * factor; }
};

template <class Quantized>
struct QuantizeRow {
  Scale scale_of;
  Rows q, scales;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const float scale = scale_of(row.greatest([](float x) { return std::fabs(x); })), inverse = 1 / scale;
    if (row.leads()) scales.set(row.index(), scale);
    row.template write<Quantized>(q, [&](float x) { return x * inverse; });
  }
};

/// Calls body(x's type, q's type).
template <class Body>
void with_types(const ConstTensorView& x, const ConstTensorView& q, const Body& body) {
  with_layer_type(x.type(), [&](auto element) {
    if (q.type() == ElementType::int8) return body(element, std::int8_t{});
    q.type() == ElementType::float8_e4m3 ? body(element, Float8E4M3{}) : body(element, Float8E5M2{});
  });
}

/// Returns the scales, in a shape that broadcasts.
TensorView check_tensors(const TensorChecks& check, const Named& x, const Named& q, const Named& scales) {
  check.layer_type(x);
  check.type(q, {ElementType::int8, ElementType::float8_e4m3, ElementType::float8_e5m2});
  check.shape(q, extents_of(*x.tensor));
  check.type(scales, {ElementType::float32});
  if (scales.tensor->size() == 1) return as_scalar(*scales.tensor);
  check.broadcasts(scales, x);
  return writable(*scales.tensor);
}

void apply_scales(const Device& device, const ConstTensorView& x, const ConstTensorView& scales,
                  const TensorView& q) {
  const auto inverses = ScratchTensor::packed(device, ElementType::float32, extents_of(scales));
  transform<float>(device, extents_of(scales), Inverse{}, {inverses.view()}, as<float>(scales));
  with_types(x, q, [&]<class T, class Quantized>(T, Quantized) {
    transform<Quantized>(device, extents_of(x), Rescaled{}, {q}, as<T>(x), as<OrFloat<T>>(inverses.view()));
  });
}

void quantize_rows(const Device& device, const ConstTensorView& x, const TensorView& q,
                   const TensorView& scales) {
  const auto from = RowTensor::input(device, x), to = RowTensor::output(device, q),
             found = RowTensor::output(device, scales);
  with_types(x, q, [&]<class T, class Quantized>(T, Quantized) {
    for_each_row<T>(device, from.count(), from.length(),
                    QuantizeRow<Quantized>{scale_for(q.type()), to.rows(), found.rows()}, from.rows());
  });
  to.deliver();
  found.deliver();
}

}  // namespace

void quantize(const Device& device, const ConstTensorView& x, const TensorView& q, const TensorView& scales) {
  const TensorChecks check(device, "quantize");
  const Named input("x", x), output("q", q), found("the scales", scales);
  const TensorView scale = check_tensors(check, input, output, found);
  if (scales.size() != 1) {
    std::vector<Index> of_rows = extents_of(x);
    of_rows.back() = 1;
    check.shape(found, of_rows);
  }
  check.memory({input}, {output, found});
  if (scales.size() != 1) return quantize_rows(device, x, q, scales);
  greatest_size_into(device, x, scale);
  transform<float>(device, {}, scale_for(q.type()), {scale}, as<float>(scale));
  apply_scales(device, x, scale, q);
}

void quantize_with(const Device& device, const ConstTensorView& x, const ConstTensorView& scales,
                   const TensorView& q) {
  const TensorChecks check(device, "quantize_with");
  const Named input("x", x), output("q", q), given("the scales", scales);
  const ConstTensorView broadcast = check_tensors(check, input, output, given);
  check.memory({input, given}, {output});
  apply_scales(device, x, broadcast, q);
}

void dequantize(const Device& device, const ConstTensorView& q, const ConstTensorView& scales,
                const TensorView& x) {
  const TensorChecks check(device, "dequantize");
  const Named input("q", q), output("x", x), given("the scales", scales);
  const ConstTensorView broadcast = check_tensors(check, output, input, given);
  check.memory({input, given}, {output});
  with_types(x, q, [&]<class T, class Quantized>(T, Quantized) {
    transform<T>(device, extents_of(x), Rescaled{}, {x}, as<Quantized>(q), as<OrFloat<T>>(broadcast));
  });
}

}  // namespace gridkeel::ml

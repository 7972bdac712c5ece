#pragma once

// Elements whose type is known at run time.

#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::ml {

GK_HD constexpr int bytes_of(ElementType type) {
  switch (type) {
    case ElementType::float64:
    case ElementType::int64:
      return 8;
    case ElementType::float16:
    case ElementType::bfloat16:
      return 2;
    case ElementType::float8_e4m3:
    case ElementType::float8_e5m2:
    case ElementType::int8:
      return 1;
    default:
      return 4;
  }
}

inline void* element_address(const void* data, ElementType type, Index i) {
  return static_cast<std::byte*>(const_cast<void*>(data)) + i * bytes_of(type);
}

/// Calls body(T{}) with a floating-point type.
template <class Body>
void with_float_type(ElementType type, const Body& body) {
  switch (type) {
    case ElementType::float64:
      return body(double{});
    case ElementType::float16:
      return body(Half{});
    case ElementType::bfloat16:
      return body(BFloat16{});
    case ElementType::float8_e4m3:
      return body(Float8E4M3{});
    case ElementType::float8_e5m2:
      return body(Float8E5M2{});
    default:
      return body(float{});
  }
}

/// Calls body(T{}) with float, Half or BFloat16.
template <class Body>
void with_layer_type(ElementType type, const Body& body) {
  if (type == ElementType::float16) return body(Half{});
  return type == ElementType::bfloat16 ? body(BFloat16{}) : body(float{});
}

/// Element i of float, Half or BFloat16, or of double where Real is that.
template <class Real>
GK_HD Real load_element(const void* data, ElementType type, Index i) {
  if constexpr (std::is_same_v<Real, double>) {
    if (type == ElementType::float64) return static_cast<const double*>(data)[i];
  }
  if (type == ElementType::float32) return static_cast<const float*>(data)[i];
  if (type == ElementType::float16) return static_cast<const Half*>(data)[i];
  return static_cast<const BFloat16*>(data)[i];
}

/// Element i of int32 or int64.
GK_HD inline Index load_index(const void* data, ElementType type, Index i) {
  return type == ElementType::int32 ? static_cast<const std::int32_t*>(data)[i]
                                    : static_cast<const std::int64_t*>(data)[i];
}

GK_HD inline void store_index(void* data, ElementType type, Index i, Index value) {
  if (type == ElementType::int32) {
    static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
  } else {
    static_cast<std::int64_t*>(data)[i] = value;
  }
}

GK_HD inline void store_element(void* data, ElementType type, Index i, float value) {
  if (type == ElementType::float32) {
    static_cast<float*>(data)[i] = value;
  } else if (type == ElementType::float16) {
    static_cast<Half*>(data)[i] = Half(value);
  } else {
    static_cast<BFloat16*>(data)[i] = BFloat16(value);
  }
}

GK_HD inline void store_element(void* data, ElementType /*float64*/, Index i, double value) {
  static_cast<double*>(data)[i] = value;
}

}  // namespace gridkeel::ml

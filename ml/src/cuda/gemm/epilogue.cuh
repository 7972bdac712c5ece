#pragma once

// Product::finish() for many of a thread's sums at once, so that each option is tested once and its loads
// overlap. A Layout gives row(i) and column(i) of value i, counted from the first, and the length of a `run`
// of neighbours in a row.

#include "gemm/product.hpp"

namespace gridkeel::ml {

/// Whether every run of a float C can be stored at once.
inline bool has_aligned_runs(const Matrices& c, int run) {
  return c.type == ElementType::float32 && c.column_stride == 1 && c.row_stride % run == 0 &&
         c.batch_stride % run == 0 && reinterpret_cast<std::uintptr_t>(c.data) % (run * sizeof(float)) == 0;
}

GK_HD inline bool varies(const Matrices& scale) { return scale.row_stride != 0 || scale.column_stride != 0; }

/// alpha, times the scales that are the same over a matrix.
__device__ inline float common_factor(const Product& product, Index batch) {
  const auto common = [&](const Matrices& scale) {
    return scale && !varies(scale) ? static_cast<const float*>(scale.data)[scale.offset(batch, 0, 0)] : 1;
  };
  return static_cast<float>(product.alpha) * common(product.a_scale) * common(product.b_scale);
}

/// Whether common_factor() is the whole epilogue.
inline bool only_scales(const Product& product) {
  return !varies(product.a_scale) && !varies(product.b_scale) && product.beta == 0 && !product.bias &&
         product.activation == Activation::none;
}

template <class Layout, int Count>
class Epilogue {
 public:
  /// The place is that of values[0].
  __device__ Epilogue(const Product& product, float* values, Index batch, Index row, Index column)
      : product_(product),
        values_(values),
        batch_(batch),
        row_(row),
        column_(column),
        rows_left_(static_cast<int>(detail::smaller<Index>(product.rows - row, far))),
        columns_left_(static_cast<int>(detail::smaller<Index>(product.columns - column, far))) {}

  /// Turns sums into elements of C.
  __device__ void apply() {
    if (!is_inside(0)) return;
    const float factor = common_factor(product_, batch_);
    scale_by(product_.a_scale);
    scale_by(product_.b_scale);
#pragma unroll
    for (int i = 0; i < Count; ++i) values_[i] *= factor;
    if (product_.beta != 0) add(product_.c, static_cast<float>(product_.beta));
    if (product_.bias) add(product_.bias, 1);
    switch (product_.activation) {
      case Activation::relu:
        return activate_all<Activation::relu>();
      case Activation::gelu:
        return activate_all<Activation::gelu>();
      case Activation::gelu_tanh:
        return activate_all<Activation::gelu_tanh>();
      case Activation::swish:
        return activate_all<Activation::swish>();
      default:
        return;
    }
  }

  /// `in_runs` is has_aligned_runs() of C.
  __device__ void store(bool in_runs) const {
    if (!is_inside(0)) return;
    if (in_runs && is_inside(Count - 1)) return store_runs();
    with_type(product_.c.type, [&](auto zero) {
      using T = decltype(zero);
      each_element<T>(product_.c, [&](int i, T& element) {
        if (is_inside(i)) element = T(values_[i]);
      });
    });
  }

 private:
  static constexpr int far = 1 << 20;

  __device__ bool is_inside(int i) const {
    return Layout::row(i) < rows_left_ && Layout::column(i) < columns_left_;
  }

  template <class Body>
  __device__ static void with_type(ElementType type, const Body& body) {
    if (type == ElementType::float32) return body(float{});
    return type == ElementType::float16 ? body(Half{}) : body(BFloat16{});
  }

  /// Calls body(i, element). For a value outside C it is the nearest one inside, so that no load needs a
  /// branch.
  template <class T, class Body>
  __device__ void each_element(const Matrices& matrices, const Body& body) const {
    T* first = static_cast<T*>(matrices.data) + matrices.offset(batch_, row_, column_);
    if (matrices.column_stride == 1 && is_inside(Count - 1)) {
      // Constant offsets from each row's start.
#pragma unroll
      for (int i = 0; i < Count; ++i)
        body(i, (first + Layout::row(i) * matrices.row_stride)[Layout::column(i)]);
      return;
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const auto row = static_cast<unsigned>(detail::smaller(Layout::row(i), rows_left_ - 1));
      const auto column = static_cast<unsigned>(detail::smaller(Layout::column(i), columns_left_ - 1));
      T* line = first + row * matrices.row_stride;
      body(i, line[column * matrices.column_stride]);
    }
  }

  __device__ void scale_by(const Matrices& scale) {
    if (varies(scale)) each_element<const float>(scale, [&](int i, float factor) { values_[i] *= factor; });
  }

  __device__ void add(const Matrices& terms, float weight) {
    with_type(terms.type, [&](auto zero) {
      each_element<const decltype(zero)>(terms, [&](int i, float term) { values_[i] += weight * term; });
    });
  }

  template <Activation Function>
  __device__ void activate_all() {
#pragma unroll
    for (int i = 0; i < Count; ++i) values_[i] = activate(Function, values_[i]);
  }

  __device__ void store_runs() const {
    struct alignas(Layout::run * sizeof(float)) Run {
      float values[Layout::run];
    };
    float* first = static_cast<float*>(product_.c.data) + product_.c.offset(batch_, row_, column_);
#pragma unroll
    for (int i = 0; i < Count; i += Layout::run) {
      Run run;
#pragma unroll
      for (int j = 0; j < Layout::run; ++j) run.values[j] = values_[i + j];
      *reinterpret_cast<Run*>(first + Layout::row(i) * product_.c.row_stride + Layout::column(i)) = run;
    }
  }

  const Product& product_;
  float* values_;
  Index batch_, row_, column_;
  int rows_left_, columns_left_;
};

/// Calls body(part) with each part of `values` in turn at their front. Registers cannot be indexed, and
/// moving them costs less than a copy of the epilogue's code for each part.
template <int PartSize, int Count, class Body>
__device__ void for_each_part(float (&values)[Count], const Body& body) {
#pragma unroll 1
  for (int part = 0; part < Count / PartSize; ++part) {
    body(part);
#pragma unroll
    for (int i = PartSize; i < Count; ++i) values[i - PartSize] = values[i];
  }
}

}  // namespace gridkeel::ml

#pragma once

// The GPU's kernels for CSR and for COO that is sorted by row. They borrow the arrays.

#include <memory>

#include "formats/product.hpp"
#include "gridkeel/sparse/arrays.hpp"

namespace gridkeel::sparse {

template <class T>
class GpuProduct {
 public:
  virtual ~GpuProduct() = default;
  virtual void multiply(const Product<T>& product) const = 0;
  virtual Index bytes() const = 0;
};

template <class T>
using GpuProductPointer = std::unique_ptr<GpuProduct<T>>;

template <class T, class Int>
GpuProductPointer<T> make_tiled_product(const Device& device, const CsrView<T, Int>& csr);
template <class T>
GpuProductPointer<T> make_tiled_product(const Device& device, const CooView<T>& coo);

template <class T, class Int>
GpuProductPointer<T> make_cusparse_product(const Device& device, const CsrView<T, Int>& csr);
template <class T>
GpuProductPointer<T> make_cusparse_product(const Device& device, const CooView<T>& coo);

/// Null on the CPU, and for a matrix without entries.
template <template <class, class> class View, class T, class Int>
GpuProductPointer<T> make_gpu_product([[maybe_unused]] const Device& device,
                                      [[maybe_unused]] const View<T, Int>& view,
                                      [[maybe_unused]] bool with_cusparse) {
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda && !view.values.empty()) {
    return with_cusparse ? make_cusparse_product(device, view) : make_tiled_product(device, view);
  }
#endif
  return nullptr;
}

}  // namespace gridkeel::sparse

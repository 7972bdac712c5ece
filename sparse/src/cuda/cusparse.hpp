#pragma once

// Owners of cuSPARSE's objects. They are made and used under a DeviceScope.

#define DISABLE_CUSPARSE_DEPRECATED  // Its incomplete Cholesky is, with nothing in its place.
#include <cusparse.h>

#include <memory>
#include <string>

#include "gridkeel/core/error.hpp"
#include "gridkeel/sparse/arrays.hpp"

namespace gridkeel::sparse::cusparse {

inline void check(cusparseStatus_t status, const char* doing) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const std::string message =
      std::string("cuSPARSE failed while ") + doing + ": " + cusparseGetErrorString(status);
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) throw OutOfMemory(message);
  throw DeviceError(message);
}

template <auto Destroy>
struct Destroyer {
  void operator()(auto* object) const { Destroy(object); }
};

template <class Pointer, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroyer<Destroy>>;

using Handle = Owner<cusparseHandle_t, cusparseDestroy>;
using Matrix = Owner<cusparseSpMatDescr_t, cusparseDestroySpMat>;
using Vector = Owner<cusparseDnVecDescr_t, cusparseDestroyDnVec>;

/// Owns what create(&pointer, arguments...) makes.
template <class Object, class Create, class... Arguments>
Object make(Create create, Arguments... arguments) {
  typename Object::pointer pointer = nullptr;
  check(create(&pointer, arguments...), "setting up");
  return Object(pointer);
}

template <class T>
constexpr cudaDataType value_type = std::is_floating_point_v<T> ? (sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F)
                                                                : (sizeof(T) == 8 ? CUDA_C_32F : CUDA_C_64F);

template <class Int>
constexpr cusparseIndexType_t index_type = sizeof(Int) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;

/// Descriptors take every array as writable.
template <class T>
void* address(Span<T> span) {
  return const_cast<ElementOf<Span<T>>*>(span.data());
}

inline Handle make_handle(const Device& device) {
  auto handle = make<Handle>(cusparseCreate);
  check(cusparseSetStream(handle.get(), device.stream()), "choosing the stream");
  return handle;
}

template <class T>
Vector describe(Span<T> vector) {
  return make<Vector>(cusparseCreateDnVec, vector.size(), address(vector), value_type<ElementOf<Span<T>>>);
}

template <class T, class Int>
Matrix describe(const CsrView<T, Int>& csr) {
  return make<Matrix>(cusparseCreateCsr, csr.rows, csr.columns, csr.values.size(), address(csr.row_offsets),
                      address(csr.column_indices), address(csr.values), index_type<Int>, index_type<Int>,
                      CUSPARSE_INDEX_BASE_ZERO, value_type<T>);
}

template <class T>
Matrix describe(const CooView<T>& coo) {
  return make<Matrix>(cusparseCreateCoo, coo.rows, coo.columns, coo.values.size(), address(coo.row_indices),
                      address(coo.column_indices), address(coo.values), CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, value_type<T>);
}

}  // namespace gridkeel::sparse::cusparse

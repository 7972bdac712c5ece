#pragma once

// Checks what a caller gives, and brings it into one form. Each function throws InvalidArgument.

#include "gridkeel/sparse/triplets.hpp"
#include "pattern.hpp"

namespace gridkeel::sparse {

void check_sizes(Index rows, Index columns, Index entries);

template <class Int>
void check_csr(const Device& device, Index rows, Index columns, Span<const Int> row_offsets,
               Span<const Int> column_indices);

template <class Int>
Places places_of_csr(const Device& device, Index rows, Index columns, Span<const Int> row_offsets,
                     Span<const Int> column_indices);

template <class Int>
Places places_of_coo(const Device& device, Index rows, Index columns, Span<const Int> row_indices,
                     Span<const Int> column_indices);

Places places_of(const Device& device, const Triplets& triplets);

template <class T>
Buffer<T> values_of(const Device& device, const Triplets& triplets);

}  // namespace gridkeel::sparse

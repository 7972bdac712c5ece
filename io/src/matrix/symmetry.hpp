#pragma once

#include <complex>

#include "matrix/entries.hpp"
#include "text/records.hpp"

namespace gridkeel::io {

/// The value at (j, i), given that at (i, j).
inline std::complex<double> mirrored(std::complex<double> value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew) return -value;
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// Appends the mirror image of each entry that is off the diagonal, and returns the new count. Entry i came
/// from record i. Refuses a file that lists both (i, j) and (j, i).
Index add_mirror_images(const Entries& entries, const Records& records, Symmetry symmetry);

}  // namespace gridkeel::io

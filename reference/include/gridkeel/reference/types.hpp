#pragma once

// The reference library: textbook loops in double precision that share no code with the libraries they
// judge. Arguments that do not fit together throw std::invalid_argument.

#include <complex>
#include <cstdint>
#include <vector>

namespace gridkeel::reference {

using Complex = std::complex<double>;
using Vector = std::vector<Complex>;

/// The sizes of 1 to 3 axes, x first. A grid of these sizes is stored in C order, [z, y, x].
using Sizes = std::vector<std::int64_t>;

}  // namespace gridkeel::reference

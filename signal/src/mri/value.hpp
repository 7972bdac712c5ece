#pragma once

#include <complex>

#include "gridkeel/core/complex.hpp"
#include "gridkeel/core/host_array.hpp"

namespace gridkeel::mri {

/// MRI data is single precision throughout.
using Value = Complex<float>;
using HostValue = std::complex<float>;
using HostValues = HostArray<HostValue>;

}  // namespace gridkeel::mri

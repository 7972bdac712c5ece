#pragma once

#include "gridkeel/core/complex.hpp"

/// Calls a macro, which instantiates templates, for each type that a matrix may hold.
#define GK_FOR_EACH_SCALAR(INSTANTIATE) \
  INSTANTIATE(float);                   \
  INSTANTIATE(double);                  \
  INSTANTIATE(Complex<float>);          \
  INSTANTIATE(Complex<double>)

#pragma once

#include <vector>

#include "gridkeel/reference/types.hpp"

namespace gridkeel::reference {

/// Coil c measures d_c = F (S_c image), with the F of dft.hpp.
struct SenseModel {
  Sizes sizes;
  std::vector<double> points;   ///< [sample, axis], in cycles per field of view.
  std::vector<Vector> maps;     ///< S_c, one per coil.
  std::vector<double> weights;  ///< W, one per sample; empty means ones.
};

/// F (S_c image) for each coil, unweighted.
std::vector<Vector> sense_forward(const SenseModel& model, const Vector& image);

/// sum_c conj(S_c) F^H W d_c.
Vector sense_adjoint(const SenseModel& model, const std::vector<Vector>& kspace);

}  // namespace gridkeel::reference

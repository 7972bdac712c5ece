#include "gridkeel/reference/sense.hpp"

#include "gridkeel/reference/dft.hpp"
#include "require.hpp"

namespace gridkeel::reference {

std::vector<Vector> sense_forward(const SenseModel& model, const Vector& image) {
  std::vector<Vector> kspace;
  for (const Vector& map : model.maps) {
    require_size("a coil map", map.size(), image.size());
    Vector coil_image = image;
    for (std::size_t x = 0; x < image.size(); ++x) coil_image[x] *= map[x];
    kspace.push_back(forward_dft(model.points, coil_image, model.sizes));
  }
  return kspace;
}

Vector sense_adjoint(const SenseModel& model, const std::vector<Vector>& kspace) {
  if (model.maps.empty()) throw std::invalid_argument("reference: the model has no coil map");
  require_size("the list of coils", kspace.size(), model.maps.size());
  Vector image(model.maps.front().size());
  for (std::size_t coil = 0; coil < kspace.size(); ++coil) {
    Vector weighted = kspace[coil];
    if (!model.weights.empty()) {
      require_size("weights", model.weights.size(), weighted.size());
      for (std::size_t m = 0; m < weighted.size(); ++m) weighted[m] *= model.weights[m];
    }
    const Vector coil_image = adjoint_dft(model.points, weighted, model.sizes);
    const Vector& map = model.maps[coil];
    require_size("a coil map", map.size(), coil_image.size());
    for (std::size_t x = 0; x < image.size(); ++x) image[x] += std::conj(map[x]) * coil_image[x];
  }
  return image;
}

}  // namespace gridkeel::reference

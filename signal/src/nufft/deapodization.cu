#include <vector>

#include "gridkeel/core/launch.cuh"
#include "nufft/deapodization.hpp"

namespace gridkeel::signal {
namespace {

template <class T>
struct Placement {
  GridShape image, grid;
  Span<const T> factors;
  Index count;

  GK_HD T factor(Index x, Index y, Index z) const {
    return factors[x] * factors[image.x() + y] * factors[image.x() + image.y() + z];
  }
  GK_HD Index cell_of(Index voxel, int axis) const {
    const Index centred = voxel - image[axis] / 2;
    return centred < 0 ? centred + grid[axis] : centred;
  }
  /// At or beyond the image's size for a cell of the padding.
  GK_HD Index voxel_of(Index cell, int axis) const {
    const Index voxel = cell + image[axis] / 2;
    return voxel < grid[axis] ? voxel : voxel - grid[axis];
  }
};

template <class T>
struct Pad {
  Placement<T> at;
  Span<const Complex<T>> images;
  Span<Complex<T>> grids;

  GK_HD void operator()(Index cell_x, Index cell_y, Index cell_z) const {
    const Index x = at.voxel_of(cell_x, 0);
    const Index y = at.voxel_of(cell_y, 1);
    const Index z = at.voxel_of(cell_z, 2);
    const bool inside = x < at.image.x() && y < at.image.y() && z < at.image.z();
    const T factor = inside ? at.factor(x, y, z) : 0;
    for (Index array = 0; array < at.count; ++array) {
      grids[array * at.grid.count() + at.grid.offset(cell_x, cell_y, cell_z)] =
          inside ? factor * images[array * at.image.count() + at.image.offset(x, y, z)] : 0;
    }
  }
};

template <class T>
struct Crop {
  Placement<T> at;
  Span<const Complex<T>> grids;
  Span<Complex<T>> images;

  GK_HD void operator()(Index x, Index y, Index z) const {
    const Index cell = at.grid.offset(at.cell_of(x, 0), at.cell_of(y, 1), at.cell_of(z, 2));
    const T factor = at.factor(x, y, z);
    for (Index array = 0; array < at.count; ++array) {
      images[array * at.image.count() + at.image.offset(x, y, z)] =
          factor * grids[array * at.grid.count() + cell];
    }
  }
};

}  // namespace

template <class T>
Deapodization<T>::Deapodization(const Device& device, const GridShape& image, const NufftDesign& design)
    : device_(device), image_(image), grid_(design.grid) {
  std::vector<T> factors;
  for (int axis = 0; axis < GridShape::max_rank; ++axis) {
    const Index centre = image[axis] / 2;
    for (Index voxel = 0; voxel < image[axis]; ++voxel) {
      const double frequency = static_cast<double>(voxel - centre) / static_cast<double>(grid_[axis]);
      factors.push_back(axis < image.rank() ? static_cast<T>(1 / design.window.transform(frequency)) : 1);
    }
  }
  factors_ = upload(device, factors);
}

template <class T>
void Deapodization<T>::pad(Span<const Complex<T>> images, Span<Complex<T>> grids) const {
  for_each(device_, grid_, Pad<T>{{image_, grid_, factors_, images.size() / image_.count()}, images, grids});
}

template <class T>
void Deapodization<T>::crop(Span<const Complex<T>> grids, Span<Complex<T>> images) const {
  for_each(device_, image_,
           Crop<T>{{image_, grid_, factors_, images.size() / image_.count()}, grids, images});
}

template class Deapodization<float>;
template class Deapodization<double>;

}  // namespace gridkeel::signal

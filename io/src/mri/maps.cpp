#include "mri/maps.hpp"

#include <algorithm>

#include "messages.hpp"
#include "mri/frame_axes.hpp"
#include "mri/layout.hpp"

namespace gridkeel::io {
namespace {

/// How many of the last axes hold the maps of one frame on `grid`; nothing if they do not.
std::optional<int> item_rank(const StoredArray& maps, Index coils, const GridShape& grid) {
  std::vector<Shape> forms{{coils, grid.z(), grid.y(), grid.x()}};
  if (grid.z() == 1) forms.insert(forms.begin(), {coils, grid.y(), grid.x()});
  if (coils == 1 && maps.rank() == grid.rank()) forms.push_back(array_shape(grid));
  const auto names = leading_names(maps);
  std::optional<int> found;
  for (const Shape& form : forms) {
    const int rank = static_cast<int>(form.size());
    if (rank > maps.rank() || !std::equal(form.rbegin(), form.rend(), maps.shape.rbegin())) continue;
    if (!found || (names && std::ssize(*names) + rank == maps.rank())) found = rank;
  }
  return found;
}

/// Puts each image on `inner` into the middle of a zero image on `outer`.
HostArray<std::complex<float>> pad(const HostArray<std::complex<float>>& images, const GridShape& inner,
                                   const GridShape& outer) {
  const Index count = images.size() / inner.count();
  const Storage<std::complex<float>> padded(element_count({count, outer.count()}, "the maps"), "the maps");
  const auto margin = [&](int axis) { return outer[axis] / 2 - inner[axis] / 2; };
  in_parallel(count, 1, [&](Index begin, Index end) {
    for (Index image = begin; image < end; ++image) {
      std::complex<float>* to = &padded[image * outer.count()];
      std::fill_n(to, outer.count(), std::complex<float>{});
      for (Index z = 0; z < inner.z(); ++z) {
        for (Index y = 0; y < inner.y(); ++y) {
          std::copy_n(&images[image * inner.count() + inner.offset(0, y, z)], inner.x(),
                      to + outer.offset(margin(0), y + margin(1), z + margin(2)));
        }
      }
    }
  });
  return padded.share();
}

}  // namespace

void attach_maps(const StoredArray& maps, ScanFile& file) {
  mri::Scan& scan = file.scan;
  std::optional<int> rank = item_rank(maps, scan.coils, scan.matrix);
  const bool on_crop = !rank && scan.crop;
  if (on_crop) rank = item_rank(maps, scan.coils, *scan.crop);
  if (!rank) {
    refuse("{} has the shape {}, but {} on the matrix {} need {}", maps.name, describe_shape(maps.shape),
           counted(scan.coils, "coil"), to_string(scan.matrix),
           describe_shape(stacked_shape({{"coil", scan.coils}}, array_shape(scan.matrix))));
  }
  const std::vector<Index> items = items_of_frames(maps, *rank, scan.axes);
  HostArray<std::complex<float>> values = read_complex(maps);
  if (on_crop) {
    values = pad(values, *scan.crop, scan.matrix);
    file.notes.push_back(fmt::format("{} covers the central {}, and is taken as zero outside", maps.name,
                                     to_string(*scan.crop)));
  }
  const auto of_frames = split_items(values, scan.coils * scan.matrix.count(), items);
  for (std::size_t i = 0; i < scan.frames.size(); ++i) scan.frames[i].maps = of_frames[i];
}

}  // namespace gridkeel::io

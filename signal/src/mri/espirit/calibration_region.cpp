#include "mri/espirit/calibration_region.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace gridkeel::mri {
namespace {

// Box sizes along an axis, where the matrix is that large.
constexpr Index good_size = 16;
constexpr Index sparse_size = 12;
constexpr Index least_size = 6;

NodeBox centred_box(const GridShape& matrix, Index size) {
  NodeBox box{.shape =
                  GridShape::generate(matrix.rank(), [&](int axis) { return std::min(size, matrix[axis]); })};
  for (int axis = 0; axis < matrix.rank(); ++axis) box.first[axis] = -(box.shape[axis] / 2);
  return box;
}

bool reaches(const NodeBox& box, const GridShape& matrix, Index size) {
  for (int axis = 0; axis < matrix.rank(); ++axis) {
    if (box.shape[axis] < std::min(size, matrix[axis])) return false;
  }
  return true;
}

/// Which nodes of the largest box that we would use have a sample close by.
class Coverage {
 public:
  Coverage(const GridShape& matrix, const std::vector<Samples>& sources)
      : limit_(centred_box(matrix, matrix.rank() == 2 ? 24 : 20)), covered_(limit_.shape.count(), 0) {
    std::set<const double*> seen;
    for (const Samples& source : sources) {
      if (!seen.insert(source.trajectory.data()).second) continue;
      for (Index i = 0; i < source.trajectory.size(); i += matrix.rank()) mark_near(&source.trajectory[i]);
    }
  }

  bool cartesian() const { return cartesian_; }

  /// Grows a box from the centre, a face at a time, while every node in it is covered.
  std::optional<NodeBox> largest_box() const {
    Range range;
    for (int axis = 0; axis < GridShape::max_rank; ++axis)
      range.low[axis] = range.high[axis] = -limit_.first[axis];
    if (!is_covered(range)) return std::nullopt;
    for (bool grown = true; grown;) {
      grown = false;
      for (int face = 0; face < 2 * limit_.shape.rank(); ++face) {
        Range wider = range;
        const int axis = face / 2;
        const Index edge = face % 2 == 0 ? --wider.low[axis] : ++wider.high[axis];
        if (edge < 0 || edge >= limit_.shape[axis] || !is_covered(wider)) continue;
        range = wider;
        grown = true;
      }
    }
    NodeBox box{.shape = GridShape::generate(
                    limit_.shape.rank(), [&](int axis) { return range.high[axis] - range.low[axis] + 1; })};
    for (int axis = 0; axis < GridShape::max_rank; ++axis)
      box.first[axis] = limit_.first[axis] + range.low[axis];
    return box;
  }

 private:
  /// Inclusive, in nodes of `limit_`.
  struct Range {
    std::array<Index, 3> low{}, high{};
  };

  template <class Visit>
  void for_each_node(const Range& range, Visit visit) const {
    for (Index z = range.low[2]; z <= range.high[2]; ++z) {
      for (Index y = range.low[1]; y <= range.high[1]; ++y) {
        for (Index x = range.low[0]; x <= range.high[0]; ++x) visit(limit_.shape.offset(x, y, z));
      }
    }
  }

  void mark_near(const double* k) {
    // Under 1, so that a Cartesian sample covers its own node alone.
    constexpr double reach = 0.75;
    Range range;
    bool on_node = true;
    for (int axis = 0; axis < limit_.shape.rank(); ++axis) {
      const double node = k[axis] - static_cast<double>(limit_.first[axis]);
      const auto last = static_cast<double>(limit_.shape[axis] - 1);
      if (node < -reach || node > last + reach) return;
      range.low[axis] = static_cast<Index>(std::max(std::ceil(node - reach), 0.0));
      range.high[axis] = static_cast<Index>(std::min(std::floor(node + reach), last));
      on_node = on_node && k[axis] == std::rint(k[axis]);
    }
    cartesian_ = cartesian_ && on_node;
    for_each_node(range, [&](Index node) { covered_[node] = 1; });
  }

  bool is_covered(const Range& range) const {
    bool all = true;
    for_each_node(range, [&](Index node) { all = all && covered_[node] != 0; });
    return all;
  }

  NodeBox limit_;
  std::vector<char> covered_;
  bool cartesian_ = true;
};

/// A frame's index along the axis with this name; 0 if there is none.
Index index_along(const Scan& scan, Index frame, const std::string& name) {
  for (auto axis = scan.axes.rbegin(); axis != scan.axes.rend(); ++axis) {
    if (axis->name == name) return frame % axis->size;
    frame /= axis->size;
  }
  return 0;
}

std::vector<Samples> gather_sources(const Scan& scan, Index frame, bool whole_slice,
                                    bool with_image_samples) {
  std::vector<Samples> sources;
  const auto add = [&](const Frame& from) {
    if (!from.calibration.kspace.empty()) sources.push_back(from.calibration);
    if (with_image_samples) sources.push_back(from.samples);
  };
  if (!whole_slice) add(scan.frames[frame]);
  for (Index other = 0; whole_slice && other < static_cast<Index>(scan.frames.size()); ++other) {
    // Other contrasts and sets show another image, so their samples do not fit together with this frame's.
    const auto alike = [&](const char* axis) {
      return index_along(scan, other, axis) == index_along(scan, frame, axis);
    };
    if (alike("slice") && alike("contrast") && alike("set")) add(scan.frames[other]);
  }
  return sources;
}

}  // namespace

Index slice_of(const Scan& scan, Index frame) { return index_along(scan, frame, "slice"); }

std::optional<CalibrationRegion> find_calibration_region(const Scan& scan, Index frame) {
  std::optional<CalibrationRegion> best;
  for (const bool whole_slice : {false, true}) {
    for (const bool with_image_samples : {false, true}) {
      auto sources = gather_sources(scan, frame, whole_slice, with_image_samples);
      const Coverage coverage(scan.matrix, sources);
      const auto box = coverage.largest_box();
      if (!box || (best && box->shape.count() <= best->box.shape.count())) continue;
      best = CalibrationRegion{std::move(sources), *box, coverage.cartesian()};
      if (reaches(*box, scan.matrix, good_size)) return best;
    }
  }
  if (!best || (best->cartesian && !reaches(best->box, scan.matrix, least_size))) return std::nullopt;
  if (!best->cartesian && !reaches(best->box, scan.matrix, sparse_size)) {
    best->box = centred_box(scan.matrix, sparse_size);
    best->sparse = true;
  }
  return best;
}

}  // namespace gridkeel::mri

#include <algorithm>

#include "hdf5/dataset.hpp"
#include "messages.hpp"
#include "mri/cartesian.hpp"
#include "mri/frame_axes.hpp"
#include "mri/layout.hpp"
#include "mri/maps.hpp"
#include "mri/readers.hpp"
#include "mri/regrid.hpp"
#include "mri/trajectory.hpp"
#include "mri/trajectory_units.hpp"

namespace gridkeel::io {
namespace {

/// The axes of a trajectory's item: [sample, axis], or [sample] of complex numbers.
int item_rank_of(const StoredArray& trajectory) { return trajectory.type.is_complex ? 1 : 2; }

/// Joins the `count` axes that end `kept` before the last into one.
void join_axes(StoredArray& array, int count, int kept) {
  const auto last = array.shape.end() - kept;
  *(last - count) = element_count({last - count, last}, array.name);
  array.shape.erase(last - count + 1, last);
}

class Reader {
 public:
  Reader(const ScanSource& source, ScanFile& file)
      : source_(source),
        file_(file),
        scan_(file.scan),
        kspace_(*open("kspace")),
        maps_(source.maps ? source.maps : open("maps")),
        stated_(read_matrix(source.root, "matrix")) {}

  void read() {
    if (kspace_.rank() == 0 || element_count(kspace_.shape, kspace_.name) == 0) {
      refuse("/kspace has the shape {}, and holds no samples", describe_shape(kspace_.shape));
    }
    scan_.geometry = read_geometry(source_.root);
    if (const auto trajectory = source_.trajectory ? source_.trajectory : open("trajectory")) {
      read_listed_samples(*trajectory);
    } else {
      read_grid();
    }
    read_crop();
    if (maps_) attach_maps(*maps_, file_);
    read_calibration();
    read_noise();
    if (source_.root.has("field_map")) {
      file_.warnings.emplace_back(
          "/field_map is not used: the reconstruction does not correct for off-resonance");
    } else if (source_.root.has("times")) {
      file_.notes.emplace_back("/times is not used: it serves only to correct for off-resonance");
    }
  }

 private:
  std::optional<StoredArray> open(const std::string& name) const {
    const auto dataset = source_.root.find(name);
    if (!dataset) return std::nullopt;
    return hdf5::open_array(*dataset, source_.options.memory_map);
  }

  TrajectoryUnits stated_units() const {
    const auto texts = source_.trajectory ? std::nullopt : source_.root.find("trajectory")->texts("units");
    if (!texts || source_.options.trajectory_units != TrajectoryUnits::automatic)
      return TrajectoryUnits::automatic;
    const std::string text = texts->empty() ? "" : texts->front();
    if (const auto units = parse_units(text)) return *units;
    refuse("the units of /trajectory are '{}', not cycles, normalized or radians; give --trajectory-units",
           printable(text));
  }

  /// A supplied trajectory may keep its spokes on an axis of their own, and /kspace may then do so too.
  void join_spokes(StoredArray& trajectory) {
    const Shape shape = sample_shape(trajectory);
    if (shape.size() < 2 || trajectory.axis_names) return;
    const Index spokes = shape[shape.size() - 2];
    if (kspace_.rank() == 3 && !kspace_.axis_names && !source_.root.has("trajectory") &&
        shape == Shape{kspace_.from_end(2), kspace_.from_end(1)}) {
      join_axes(kspace_, 2, 0);
    }
    const int kept = item_rank_of(trajectory) - 1;
    const bool one_frame = kspace_.rank() <= 2 && shape.size() == 2;
    if (one_frame || spokes * shape.back() == kspace_.from_end(1)) join_axes(trajectory, 2, kept);
  }

  /// /kspace as [coil, spoke, sample] beside /trajectory as [spoke, sample, axis], where that cannot be
  /// frames.
  bool has_spoke_axis(const StoredArray& trajectory) const {
    return kspace_.rank() == 3 && !kspace_.axis_names && !trajectory.axis_names && kspace_.from_end(2) > 1 &&
           kspace_.from_end(3) != kspace_.from_end(2) &&
           sample_shape(trajectory) == Shape{kspace_.from_end(2), kspace_.from_end(1)};
  }

  void read_listed_samples(StoredArray stored) {
    if (source_.trajectory) {
      join_spokes(stored);
    } else if (has_spoke_axis(stored)) {
      join_axes(stored, 2, item_rank_of(stored) - 1);
      join_axes(kspace_, 2, 0);
    }
    const Index samples = kspace_.from_end(1);
    if (const Index listed = sample_shape(stored).back(); listed != samples) {
      refuse("{} has {} but /kspace has {} per coil", stored.name, counted(listed, "sample"), samples);
    }
    scan_.coils = kspace_.rank() > 1 ? kspace_.from_end(2) : 1;
    scan_.axes = leading_axes(kspace_, 2);
    const std::vector<Index> items = items_of_frames(stored, item_rank_of(stored), scan_.axes);
    const auto weights = read_weights(samples);

    const TrajectoryFacts facts{
        .matrix = stated_, .maps = maps_ ? &*maps_ : nullptr, .stated_units = stated_units()};
    const Trajectory trajectory =
        interpret_trajectory(read_coordinates(stored), facts, source_.options, file_);
    scan_.matrix = trajectory.matrix;
    units_ = trajectory.units;

    const auto trajectories = split_items(trajectory.cycles.share(), samples * scan_.matrix.rank(), items);
    const auto values = read_complex(kspace_);
    const Index per_frame = scan_.coils * samples;
    scan_.frames.resize(items.size());
    for (Index i = 0; i < std::ssize(items); ++i) {
      scan_.frames[i].samples = {trajectories[i], values.slice(i * per_frame, per_frame)};
      if (!weights.empty()) scan_.frames[i].weights = weights[i];
    }
  }

  /// How many of the last axes of Cartesian k-space are space.
  int grid_rank() {
    const int rank = kspace_.rank();
    if (const auto names = leading_names(kspace_); names && rank - std::ssize(*names) > 2) {
      return std::min(rank - static_cast<int>(names->size()) - 1, 3);
    }
    if (const auto& matrix = stated_ ? stated_ : source_.options.matrix) {
      return matrix->z() > 1 || (matrix->rank() == 3 && rank > 3 && kspace_.from_end(3) == 1) ? 3 : 2;
    }
    if (rank == 4) {
      file_.notes.emplace_back("/kspace is taken as [coil, z, y, x]; for frames, give it an attribute axes");
    }
    return rank > 3 ? 3 : 2;
  }

  void read_grid() {
    const int rank = grid_rank();
    // Only a stated matrix tells one coil's [y, x] from a [coil, sample] that lacks its trajectory.
    if (kspace_.rank() < rank + (stated_ ? 0 : 1) || (stated_ && kspace_.from_end(1) != stated_->x()) ||
        (stated_ && flattened(trailing_matrix(kspace_, rank)) != flattened(*stated_))) {
      refuse(
          "there is no /trajectory, and /kspace of shape {} is not Cartesian [..., coil, (z,) y, x]{}; give "
          "--trajectory",
          describe_shape(kspace_.shape), stated_ ? " on the matrix " + to_string(*stated_) : "");
    }
    const GridShape grid = flattened(trailing_matrix(kspace_, rank));
    stated_ = grid;
    scan_.matrix = flattened(source_.options.matrix.value_or(grid));
    if (scan_.matrix.rank() != grid.rank()) {
      refuse("/kspace lies on the grid {}, but the matrix asked for is {}", to_string(grid),
             to_string(scan_.matrix));
    }
    scan_.coils = kspace_.rank() > rank ? kspace_.from_end(rank + 1) : 1;
    scan_.axes = leading_axes(kspace_, rank + 1);
    const auto weights = read_weights(grid.count());
    scan_.frames = list_measured_samples(read_complex(kspace_), scan_.coils, grid, weights);

    Index measured = 0;
    bool blank = true;
    for (const mri::Frame& frame : scan_.frames) {
      measured += frame.samples.kspace.size();
      blank = blank && std::all_of(frame.samples.kspace.begin(), frame.samples.kspace.end(),
                                   [](std::complex<float> value) { return value == 0.0F; });
    }
    if (blank) refuse("/kspace is zero everywhere");
    file_.notes.push_back(fmt::format("Cartesian k-space, {:.3g}% of it measured",
                                      100.0 * static_cast<double>(measured) /
                                          static_cast<double>(element_count(kspace_.shape, kspace_.name))));
    if (scan_.matrix != grid) {
      const HostArray<double>& first = scan_.frames.front().samples.trajectory;
      warn_of_wrapping(measure_extent(first.data(), first.size() / grid.rank(), grid.rank(), "the grid"),
                       scan_.matrix, file_);
    }
  }

  /// For each frame; none without /weights.
  std::vector<HostArray<float>> read_weights(Index samples) const {
    const auto weights = open("weights");
    if (!weights) return {};
    if (weights->rank() == 0 || weights->from_end(1) != samples) {
      refuse("/weights has the shape {} but /kspace has {} per coil", describe_shape(weights->shape),
             counted(samples, "sample"));
    }
    const std::vector<Index> items = items_of_frames(*weights, 1, scan_.axes);
    return split_items(read_real(*weights), samples, items);
  }

  void read_crop() {
    const GridShape stated = stated_.value_or(scan_.matrix);
    scan_.crop = read_matrix(source_.root, "crop");
    for (int axis = 0; scan_.crop && axis < GridShape::max_rank; ++axis) {
      if ((*scan_.crop)[axis] > stated[axis]) {
        refuse("the attribute crop is {}, larger than the matrix {}", to_string(*scan_.crop),
               to_string(stated));
      }
    }
    regrid(scan_, stated, units_);
  }

  void read_calibration() {
    const auto kspace = open("calibration_kspace");
    const auto places = open("calibration_trajectory");
    if (!kspace && !places) return;
    if (!kspace || !places) refuse("/calibration_kspace and /calibration_trajectory need each other");
    const Index samples = sample_shape(*places).back();
    if (kspace->rank() < 2 || kspace->from_end(1) != samples || kspace->from_end(2) != scan_.coils) {
      refuse("/calibration_kspace has the shape {}, but there are {} and /calibration_trajectory has {}",
             describe_shape(kspace->shape), counted(scan_.coils, "coil"), counted(samples, "sample"));
    }
    const std::vector<Index> place_items = items_of_frames(*places, item_rank_of(*places), scan_.axes);
    const std::vector<Index> value_items = items_of_frames(*kspace, 2, scan_.axes);
    if (samples == 0) return;

    // It covers the centre only, so its range says nothing: its units are those of /trajectory.
    ScanFile unreported;
    const Trajectory trajectory = interpret_trajectory(read_coordinates(*places), {.matrix = scan_.matrix},
                                                       {.trajectory_units = units_}, unreported);
    const auto trajectories =
        split_items(trajectory.cycles.share(), samples * trajectory.matrix.rank(), place_items);
    const auto values = split_items(read_complex(*kspace), samples * scan_.coils, value_items);
    for (std::size_t i = 0; i < scan_.frames.size(); ++i)
      scan_.frames[i].calibration = {trajectories[i], values[i]};
  }

  void read_noise() {
    const auto noise = open("noise");
    if (!noise) return;
    if (!(noise->rank() == 2 && noise->shape[0] == scan_.coils) &&
        !(noise->rank() == 1 && scan_.coils == 1)) {
      refuse("/noise has the shape {} but /kspace has {}", describe_shape(noise->shape),
             counted(scan_.coils, "coil"));
    }
    scan_.noise = read_complex(*noise);
  }

  const ScanSource& source_;
  ScanFile& file_;
  mri::Scan& scan_;
  StoredArray kspace_;
  std::optional<StoredArray> maps_;
  std::optional<GridShape> stated_;
  TrajectoryUnits units_ = TrajectoryUnits::cycles;
};

}  // namespace

bool is_gridkeel_scan(const hdf5::Node& root) { return root.has("kspace") && !root.has("ismrmrd_header"); }

void read_gridkeel_scan(const ScanSource& source, ScanFile& file) {
  check_layout_version(source.root);
  Reader(source, file).read();
}

}  // namespace gridkeel::io

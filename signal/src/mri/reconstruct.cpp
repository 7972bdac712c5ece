#include "gridkeel/signal/mri/reconstruct.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "mri/frame_solver.hpp"

namespace gridkeel::mri {
namespace {

void check_options(const ReconstructOptions& options) {
  const auto check_not_negative = [](double value, const char* name) {
    if (!(value >= 0 && std::isfinite(value))) {
      throw InvalidArgument(fmt::format("{} is {:g}, and must be finite and not negative", name, value));
    }
  };
  check_not_negative(options.lambda.value_or(0), "lambda");
  if (const double tolerance = options.tolerance.value_or(0); !(tolerance >= 0 && tolerance < 1)) {
    throw InvalidArgument(fmt::format("the tolerance is {:g}, and must be from 0 to below 1", tolerance));
  }
  if (options.iterations.value_or(1) < 1) {
    throw InvalidArgument(
        fmt::format("the number of iterations is {}, and must be 1 or more", *options.iterations));
  }
  if (!(options.nufft_tolerance >= 1e-6 && options.nufft_tolerance < 1)) {
    throw InvalidArgument(fmt::format("the NUFFT's tolerance is {:g}, and must be at least 1e-6 and below 1",
                                      options.nufft_tolerance));
  }
}

/// The first voxel of the crop along an axis: the two share their centre.
Index crop_offset(const GridShape& matrix, const GridShape& crop, int axis) {
  return matrix[axis] / 2 - crop[axis] / 2;
}

Geometry cropped(Geometry geometry, const GridShape& matrix, const GridShape& crop) {
  for (int axis = 0; axis < GridShape::max_rank; ++axis) {
    if (geometry.field_of_view_mm) {
      (*geometry.field_of_view_mm)[axis] *=
          static_cast<double>(crop[axis]) / static_cast<double>(matrix[axis]);
    }
    for (int row = 0; geometry.affine && row < 3; ++row) {
      (*geometry.affine)[4 * row + 3] +=
          (*geometry.affine)[4 * row + axis] * static_cast<double>(crop_offset(matrix, crop, axis));
    }
  }
  return geometry;
}

void download_cropped(const Device& device, Span<const Value> image, const GridShape& matrix,
                      const GridShape& crop, std::span<HostValue> target) {
  if (crop == matrix) return download(device, image, target);
  const std::vector<HostValue> whole = download(device, image);
  for (Index z = 0; z < crop.z(); ++z) {
    for (Index y = 0; y < crop.y(); ++y) {
      const Index from = matrix.offset(crop_offset(matrix, crop, 0), y + crop_offset(matrix, crop, 1),
                                       z + crop_offset(matrix, crop, 2));
      std::copy_n(&whole[from], crop.x(), &target[crop.offset(0, y, z)]);
    }
  }
}

void check_host_memory(const Scan& scan, const GridShape& crop) {
  const double bytes =
      static_cast<double>(scan.frames.size()) * static_cast<double>(crop.count()) * sizeof(HostValue);
  const auto available = static_cast<double>(detail::available_host_memory());
  if (bytes > available) {
    throw OutOfMemory(fmt::format("{} images of {} take {}, and the host has {} free", scan.frames.size(),
                                  to_string(crop), detail::describe_bytes(bytes),
                                  detail::describe_bytes(available)));
  }
}

/// Runs `attempt` with the plan as it stands, and once more coil by coil if memory runs out.
template <class Attempt, class Release>
auto within_memory(MemoryPlan& memory, const Attempt& attempt, const Release& release) {
  try {
    if (!memory.coil_by_coil) return attempt();
  } catch (const OutOfMemory&) {
    memory.coil_by_coil = true;
    release();
  }
  try {
    return attempt();
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(fmt::format("the scan does not fit even one coil at a time: {}", error.what()));
  }
}

}  // namespace

Reconstruction reconstruct(const Device& device, const Scan& scan, const ReconstructOptions& options) {
  return detail::reconstruct_observed(device, scan, options, {});
}

HostArray<std::complex<float>> estimate_maps(const Device& device, const Scan& scan, Index frame,
                                             const MapOptions& options) {
  validate(scan);
  if (frame < 0 || frame >= static_cast<Index>(scan.frames.size())) {
    throw InvalidArgument(fmt::format("there is no frame {}: the scan has {}", frame, scan.frames.size()));
  }
  Remarks remarks;
  MapSource source(device, scan, {}, options.threshold, remarks);
  MemoryPlan memory;
  const CoilArrays* maps =
      within_memory(memory, [&] { return source.estimate(frame, memory); }, [&] { source.release(); });
  if (maps == nullptr) source.refuse_missing_centre(frame);
  return maps->to_host();
}

}  // namespace gridkeel::mri

namespace gridkeel::detail {

mri::Reconstruction reconstruct_observed(const Device& device, const mri::Scan& scan,
                                         const mri::ReconstructOptions& options,
                                         const FrameObserver& observer) {
  using namespace mri;
  check_options(options);
  validate(scan);
  const GridShape crop = scan.crop.value_or(scan.matrix);
  check_host_memory(scan, crop);
  std::vector<HostValue> images(scan.frames.size() * crop.count());

  Reconstruction result;
  Remarks remarks;
  FrameSolver solver(device, scan, options, remarks);
  MemoryPlan memory;
  for (Index frame = 0; frame < static_cast<Index>(scan.frames.size()); ++frame) {
    SolvedFrame details;
    const FrameSolver::Solution solution = within_memory(
        memory, [&] { return solver.solve(frame, memory, observer ? &details : nullptr); },
        [&] { solver.release(); });
    download_cropped(device, solution.image, scan.matrix, crop,
                     std::span(images).subspan(frame * crop.count(), crop.count()));
    result.iterations = std::max(result.iterations, solution.report.iterations);
    result.residual = std::max(result.residual, solution.report.residual);
    result.converged = result.converged && solution.converged;
    if (observer) observer(details);
  }
  if (memory.coil_by_coil)
    remarks.note("memory: too little for all coils at once, so they were done coil by coil");

  result.images = {crop, scan.axes, std::move(images), cropped(scan.geometry, scan.matrix, crop)};
  result.notes = std::move(remarks.notes);
  result.warnings = std::move(remarks.warnings);
  return result;
}

}  // namespace gridkeel::detail

#include "mri/frame_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gridkeel/core/vector_ops.hpp"
#include "gridkeel/signal/mri/density.hpp"
#include "mri/coil_algebra.hpp"
#include "mri/combine.hpp"
#include "mri/largest_eigenvalue.hpp"
#include "mri/sense_operator.hpp"

namespace gridkeel::mri {
namespace {

// Undersampled Cartesian scans have small eigenvalues that hold signal; elsewhere the small ones hold noise.
constexpr double default_cartesian_lambda = 0.001;
constexpr double default_lambda = 0.03;
constexpr double default_tolerance = 1e-3;
constexpr Index default_iteration_limit = 100;
/// Float's rounding leaves about this much in the residual. Where k-space was not measured, further steps
/// would amplify it without bound.
constexpr double finest_tolerance = 1e-6;

template <class T>
bool is_same_array(const HostArray<T>& a, const HostArray<T>& b) {
  return a.data() == b.data() && a.size() == b.size();
}

HostValues choose_whitening(const Scan& scan, const ReconstructOptions& options, Remarks& remarks) {
  if (!options.whiten || options.method == Method::fhd || scan.noise.empty() || scan.coils == 1) return {};
  const Index samples = scan.noise.size() / scan.coils;
  if (samples < 4 * scan.coils) {
    remarks.warn(fmt::format("{} noise samples are too few to whiten {} coils, so they were not used",
                             samples, scan.coils));
    return {};
  }
  HostValues whitening = whitening_matrix(scan.noise, scan.coils);
  remarks.note(whitening.empty() ? "noise: the noise records are all zero, so the coils were not whitened"
                                 : fmt::format("noise: coils whitened from {} noise samples", samples));
  return whitening;
}

}  // namespace

bool FrameSolver::Acquisition::serves(const Frame& frame) const {
  return sampling && is_same_array(given_trajectory, frame.samples.trajectory) &&
         is_same_array(given_weights, frame.weights);
}

FrameSolver::FrameSolver(Device device, const Scan& scan, const ReconstructOptions& options, Remarks& remarks)
    : device_(std::move(device)),
      scan_(scan),
      options_(options),
      remarks_(remarks),
      whitening_(choose_whitening(scan, options, remarks)),
      maps_(device_, scan, whitening_, options.maps.threshold, remarks) {}

void FrameSolver::release() {
  acquisition_ = {};
  maps_.release();
}

FrameSolver::Solution FrameSolver::solve(Index frame, const MemoryPlan& memory,
                                         detail::SolvedFrame* details) {
  const Frame& data = scan_.frames[frame];
  if (memory.coil_by_coil || !acquisition_.serves(data)) acquisition_ = {};
  // A frame of zeros has no maps to estimate, and its image is zero with any.
  const bool blank = std::all_of(data.samples.kspace.begin(), data.samples.kspace.end(),
                                 [](HostValue value) { return value == HostValue{}; });
  report_progress(frame, "coil maps", 0);
  CoilArrays* const maps = blank ? nullptr : maps_.maps_for(frame, memory);
  if (blank) {
    remarks_.warn("a frame's samples are all zero, and so is its image");
  } else if (maps == nullptr) {
    if (options_.method != Method::gridding) maps_.refuse_missing_centre(frame);
    remarks_.warn("the centre of k-space gives no coil maps, so coils were combined by root sum of squares");
  }

  report_progress(frame, "gridding", 0.1);
  if (!acquisition_.sampling) prepare_acquisition(data);
  const HostValues kspace = whitening_.empty()
                                ? data.samples.kspace
                                : mix_coils(device_, whitening_, scan_.coils, data.samples.kspace);
  if (details != nullptr) {
    *details = {frame,
                {data.samples.trajectory, kspace},
                maps != nullptr ? maps->to_host() : HostValues{},
                download(acquisition_.weights)};
  }
  Solution solution{adjoint_image(kspace, maps, memory)};
  if (maps != nullptr && options_.method == Method::gridding) divide_by_sensitivity(*maps, solution.image);
  if (maps != nullptr && options_.method == Method::sense)
    solve_sense(frame, *maps, memory, solution, details);

  if (solution.report.status == solvers::Status::not_finite ||
      !std::isfinite(norm(device_, solution.image))) {
    throw InvalidArgument("the samples, maps or weights are too large for single precision; scale them down");
  }
  if (details != nullptr) details->image = download(solution.image);
  report_progress(frame, "done", 1);
  return solution;
}

void FrameSolver::prepare_acquisition(const Frame& frame) {
  Acquisition& a = acquisition_;
  a.given_trajectory = frame.samples.trajectory;
  a.given_weights = frame.weights;
  a.trajectory = upload(device_, frame.samples.trajectory);
  if (options_.weights == Weighting::automatic && options_.method != Method::fhd) {
    a.weights = frame.weights.empty() ? density_weights(device_, scan_.matrix, a.trajectory)
                                      : upload(device_, frame.weights);
    remarks_.note(frame.weights.empty() ? "weights: from the density of the samples" : "weights: as given");
  }
  const bool exact = options_.exact || options_.method == Method::fhd;
  a.sampling.emplace(device_, scan_.matrix, a.trajectory, Accuracy{exact, options_.nufft_tolerance});
  if (a.sampling->cartesian()) {
    remarks_.note("transform: plain FFTs, as the samples are Cartesian");
  } else {
    remarks_.note(exact ? "transform: exact sums"
                        : fmt::format("transform: NUFFT to {:g}", options_.nufft_tolerance));
  }
}

// E^H W d; without maps, the root sum of squares of F^H W d.
Buffer<Value> FrameSolver::adjoint_image(const HostValues& kspace, CoilArrays* maps,
                                         const MemoryPlan& memory) const {
  const Index voxels = scan_.matrix.count();
  Buffer<Value> image = zeros<Value>(device_, voxels);
  Buffer<double> power = zeros<double>(device_, maps == nullptr ? voxels : 0);
  const auto add = [&](Index first_coil, Span<const Value> images) {
    if (maps == nullptr) return add_power(device_, images, power);
    add_products(device_, maps->fetch(first_coil, images.size() / voxels), images, image);
  };
  acquisition_.sampling->for_each_coil_image(kspace, acquisition_.weights, memory, add);
  if (maps == nullptr) root_of_power(device_, power, image);
  return image;
}

void FrameSolver::divide_by_sensitivity(CoilArrays& maps, Span<Value> image) const {
  Buffer<double> power = zeros<double>(device_, image.size());
  for (Index coil = 0; coil < maps.coils(); ++coil) add_power(device_, maps.fetch(coil, 1), power);
  divide_by_power(device_, power, image);
}

// `solution.image` comes in as the right side.
void FrameSolver::solve_sense(Index frame, CoilArrays& maps, const MemoryPlan& memory, Solution& solution,
                              detail::SolvedFrame* details) {
  Acquisition& a = acquisition_;
  const double lambda =
      options_.lambda.value_or(a.sampling->cartesian() ? default_cartesian_lambda : default_lambda);
  if (!a.kernel) a.kernel = make_toeplitz_kernel(*a.sampling, a.weights, memory);
  const bool needed_again = !memory.coil_by_coil && frame + 1 < static_cast<Index>(scan_.frames.size()) &&
                            a.serves(scan_.frames[frame + 1]);
  if (!needed_again) {
    a.sampling.reset();
    a.trajectory = {};
    a.weights = {};
  }

  const Buffer<Value> right_side = std::exchange(solution.image, zeros<Value>(device_, scan_.matrix.count()));
  SenseOperator normal(device_, *a.kernel, maps, memory);
  if (lambda > 0 && a.eigenvalue_maps != maps_.generation()) {
    report_progress(frame, "scaling lambda", 0.2);
    a.eigenvalue = largest_eigenvalue(normal);
    a.eigenvalue_maps = maps_.generation();
  }
  normal.set_shift(lambda * a.eigenvalue);
  remarks_.note(fmt::format("regularisation: lambda {:g}", lambda));

  solution.report = solvers::cg(device_, normal, right_side, solution.image, cg_options(frame));
  if (solution.report.status == solvers::Status::indefinite) {
    remarks_.warn("CG stopped early, where k-space was not measured and only rounding is left; raise lambda");
  }
  const bool counts_steps = options_.iterations && !options_.tolerance;
  solution.converged =
      solution.report.converged() || (counts_steps && solution.report.status != solvers::Status::indefinite);
  if (!counts_steps && solution.report.status == solvers::Status::iteration_limit) {
    remarks_.warn(
        fmt::format("CG used all {} iterations before it reached its tolerance", solution.report.iterations));
  }
  if (details != nullptr) {
    Buffer<Value> residual(device_, right_side.size());
    normal.apply(solution.image, residual);
    axpy(device_, -1.0F, right_side, residual);
    scale(device_, -1.0F, residual);
    details->residual = download(residual);
    details->shift = lambda * a.eigenvalue;
  }
}

solvers::CgOptions FrameSolver::cg_options(Index frame) const {
  const Index limit = options_.iterations.value_or(default_iteration_limit);
  const double tolerance =
      std::max(options_.tolerance.value_or(options_.iterations ? 0 : default_tolerance), finest_tolerance);
  solvers::CgOptions cg{.tolerance = tolerance, .max_iterations = limit};
  if (!options_.on_progress) return cg;
  cg.on_iteration = [this, frame, limit, tolerance](const solvers::Progress& progress) {
    const double by_steps = static_cast<double>(progress.iteration) / static_cast<double>(limit);
    const double by_residual = std::log(progress.residual) / std::log(tolerance);
    report_progress(frame, "iterating", 0.3 + 0.7 * std::min(std::max(by_steps, by_residual), 1.0));
    return true;
  };
  return cg;
}

void FrameSolver::report_progress(Index frame, std::string_view stage, double within_frame) const {
  if (!options_.on_progress) return;
  const double fraction =
      (static_cast<double>(frame) + within_frame) / static_cast<double>(scan_.frames.size());
  options_.on_progress({frame, stage, fraction});
}

}  // namespace gridkeel::mri

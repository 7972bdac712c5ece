#pragma once

#include <optional>

#include "gridkeel/signal/mri/detail/solved_frame.hpp"
#include "gridkeel/solvers/cg.hpp"
#include "mri/map_source.hpp"
#include "mri/toeplitz.hpp"

namespace gridkeel::mri {

/// Reconstructs a scan's frames one after another, keeping what the next frame can use again.
class FrameSolver {
 public:
  FrameSolver(Device device, const Scan& scan, const ReconstructOptions& options, Remarks& remarks);

  struct Solution {
    Buffer<Value> image;
    solvers::Report report{solvers::Status::converged};
    bool converged = true;
  };

  /// If `details` is given, fills it too.
  Solution solve(Index frame, const MemoryPlan& memory, detail::SolvedFrame* details);
  /// Frees all that is kept on the device.
  void release();

 private:
  /// What depends on the trajectory and the weights alone.
  struct Acquisition {
    HostArray<double> given_trajectory;
    HostArray<float> given_weights;
    Buffer<double> trajectory;
    Buffer<float> weights;
    std::optional<SamplingTransform> sampling;
    std::optional<ToeplitzKernel> kernel;
    /// The largest eigenvalue, and the generation of the maps that it holds for.
    double eigenvalue = 0;
    Index eigenvalue_maps = -1;

    bool serves(const Frame& frame) const;
  };

  void prepare_acquisition(const Frame& frame);
  Buffer<Value> adjoint_image(const HostValues& kspace, CoilArrays* maps, const MemoryPlan& memory) const;
  void divide_by_sensitivity(CoilArrays& maps, Span<Value> image) const;
  void solve_sense(Index frame, CoilArrays& maps, const MemoryPlan& memory, Solution& solution,
                   detail::SolvedFrame* details);
  solvers::CgOptions cg_options(Index frame) const;
  void report_progress(Index frame, std::string_view stage, double within_frame) const;

  Device device_;
  const Scan& scan_;
  const ReconstructOptions& options_;
  Remarks& remarks_;
  HostValues whitening_;
  MapSource maps_;
  Acquisition acquisition_;
};

}  // namespace gridkeel::mri

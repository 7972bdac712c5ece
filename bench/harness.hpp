#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/console.hpp"
#include "gridkeel/core/error.hpp"
#include "skipped.hpp"
#include "timing.hpp"

namespace gridkeel::bench {

struct Measurement {
  double value = 0;
  std::string unit;
  /// Relative, against the workload's oracle.
  double error = 0;
  /// Further keys: baselines, memory.
  apps::Json details = apps::Json::object();
};

struct Workload {
  std::string id;
  /// A measurement with a larger error does not count.
  double max_error;
  std::function<Measurement(const Device&)> run;
};

std::vector<Workload> mri_workloads();
std::vector<Workload> process_workloads();
std::vector<Workload> nufft_workloads();
std::vector<Workload> wavelet_workloads();
std::vector<Workload> bfs_workloads();
std::vector<Workload> poisson_workloads();
std::vector<Workload> heat_workloads();
std::vector<Workload> boids_workloads();
std::vector<Workload> lbfgs_workloads();
std::vector<Workload> colony_workloads();
std::vector<Workload> clustering_workloads();
std::vector<Workload> tree_search_workloads();
std::vector<Workload> life_workloads();
std::vector<Workload> monte_carlo_workloads();
std::vector<Workload> ray_workloads();
std::vector<Workload> attention_workloads();
std::vector<Workload> streaming_workloads();
std::vector<Workload> elementwise_workloads();
std::vector<Workload> quantization_workloads();
std::vector<Workload> row_workloads();
std::vector<Workload> loss_workloads();
std::vector<Workload> pooling_workloads();
std::vector<Workload> convolution_workloads();
/// Only in a build with CUDA.
std::vector<Workload> sparse_workloads();
std::vector<Workload> sort_workloads();
std::vector<Workload> gemm_workloads();

}  // namespace gridkeel::bench

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "gridkeel/core/error.hpp"
#include "harness.hpp"

namespace gridkeel::bench {
namespace {

constexpr const char* name = "gridkeel_bench";

/// A prefix that ends in $ is a whole id.
std::vector<Workload> select_workloads(const std::string& prefixes) {
  std::vector groups{mri_workloads(), process_workloads(), nufft_workloads(), wavelet_workloads()};
#if GRIDKEEL_HAS_CUDA
  groups.push_back(sparse_workloads());
  groups.push_back(sort_workloads());
#endif
  groups.push_back(bfs_workloads());
  groups.push_back(poisson_workloads());
  groups.push_back(heat_workloads());
  groups.push_back(boids_workloads());
  groups.push_back(lbfgs_workloads());
  groups.push_back(colony_workloads());
  groups.push_back(clustering_workloads());
  groups.push_back(tree_search_workloads());
  groups.push_back(life_workloads());
  groups.push_back(monte_carlo_workloads());
  groups.push_back(ray_workloads());
#if GRIDKEEL_HAS_CUDA
  groups.push_back(gemm_workloads());
#endif
  groups.push_back(attention_workloads());
  groups.push_back(streaming_workloads());
  groups.push_back(elementwise_workloads());
  groups.push_back(quantization_workloads());
  groups.push_back(row_workloads());
  groups.push_back(loss_workloads());
  groups.push_back(pooling_workloads());
  groups.push_back(convolution_workloads());
  std::vector<Workload> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  if (prefixes.empty()) return all;
  std::vector<Workload> chosen;
  std::istringstream list(prefixes);
  for (std::string prefix; std::getline(list, prefix, ',');) {
    const std::size_t before = chosen.size();
    std::copy_if(all.begin(), all.end(), std::back_inserter(chosen),
                 [&](const Workload& workload) { return (workload.id + "$").starts_with(prefix); });
    if (chosen.size() == before) throw InvalidArgument("--only: no workload starts with '" + prefix + "'");
  }
  return chosen;
}

void print(const std::string& id, const Measurement& result, const Device& device, bool json) {
  if (json) {
    apps::Json line{{"id", id},
                    {"value", result.value},
                    {"unit", result.unit},
                    {"error", result.error},
                    {"gpu", device.name()}};
    line.update(result.details);
    fmt::print("{}\n", apps::to_text(line));
  } else {
    fmt::print("{:<36}{:>10.4g} {:<4} error {:.1e}", id, result.value, result.unit, result.error);
    for (const auto& [key, value] : result.details.items()) {
      fmt::print("  {} {}", key,
                 value.is_number_float() ? fmt::format("{:.4g}", value.get<double>()) : apps::to_text(value));
    }
    fmt::print("\n");
  }
  std::fflush(stdout);
}

apps::ExitStatus run_benchmarks(int argc, char** argv) {
  apps::CommonOptions common;
  std::string only;
  bool no_graphs = false;
  apps::CommandLine line(name, "Checks and times gridkeel's workloads.",
                         "  gridkeel_bench --only mri.sense,nufft --json", common);
  line.value("--only", "PREFIX,...", only, apps::parse_text,
             "Run the workloads whose ids start so; end with $ for one id");
  line.flag("--no-graphs", no_graphs, "Launch kernels one by one, for a profiler");
  if (!line.read(argc, argv)) return apps::ExitStatus::done;

  const std::vector<Workload> workloads = select_workloads(only);
  Device device = apps::open_device(common.device).device;
  if (no_graphs && device.backend() == Backend::cuda)
    device = Device::cuda(device.space().ordinal, {.graphs = false});
  if (!common.json && !common.quiet) fmt::print("device: {}\n", device.name());
  apps::ExitStatus status = apps::ExitStatus::done;
  for (const Workload& workload : workloads) {
    Measurement result;
    try {
      result = workload.run(device);
    } catch (const Skipped& reason) {
      fmt::print(stderr, "{}: {} is skipped: {}\n", name, workload.id, reason.what());
      continue;
    }
    if (result.error <= workload.max_error) {
      print(workload.id, result, device, common.json);
    } else {
      fmt::print(stderr, "{}: {} is wrong: its error is {:.1e}, above {:g}\n", name, workload.id,
                 result.error, workload.max_error);
      status = apps::ExitStatus::not_verified;
    }
  }
  return status;
}

}  // namespace
}  // namespace gridkeel::bench

int main(int argc, char** argv) {
  using namespace gridkeel;
  return apps::run(bench::name, [&] { return bench::run_benchmarks(argc, argv); });
}

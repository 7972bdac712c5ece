// Every app, on a machine that fails it: one line on stderr, the right exit status, and earlier files whole.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <sstream>
#include <thread>

#include "apps/program.hpp"

#if GRIDKEEL_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace gridkeel::testing {
namespace {

namespace fs = std::filesystem;

struct Job {
  std::string app;
  /// Those of a small job. data/ is the project's.
  std::string arguments;
  /// One file for each of the app's writers.
  std::string outputs;
  /// Those of a job that needs hundreds of megabytes on the device, if options can ask for one.
  std::string large_arguments = {};
};

const std::vector<Job> jobs{
    {"array_sort", "data/plate_loads.csv", "a.npy a.h5 a.csv a.mtx", "grid.mtx"},
    {"bayes_classify", "data/pebbles.csv --label rock", "a.csv a.svg"},
    {"bee_colony", "--function sphere --islands 1 --evaluations 2000", "a.npy a.svg",
     "--function sphere --dimensions 20000 --evaluations 20000"},
    {"boids_flock", "--agents 20 --steps 2", "a.npy a.png a.apng", "--agents 10000000 --steps 1"},
    {"cg_solve", "data/plate.mtx", "a.npy a.svg"},
    {"game_of_life", "data/keel.rle --generations 2", "a.rle a.rle.gz a.png a.apng a.csv"},
    {"gmm_fit", "data/pebbles.csv -k 2", "a.csv a.svg"},
    {"graph_bfs", "data/plate.mtx", "a.csv a.h5"},
    {"gridkeel_check", "", "a.json"},
    {"heat_flow", "data/hot_ring.csv --time 0.1", "a.npy a.png", "grid.mtx --time 0.1"},
    {"kmeans_fit", "data/pebbles.csv -k 2", "a.csv a.svg"},
    {"lbfgs_minimize", "--function sphere", "a.npy a.svg", "--function sphere --dimensions 50000000"},
    {"monte_carlo", "price --paths 1000", "a.csv a.svg"},
    {"mri_recon", "data/phantom_radial.h5 --method gridding", "a.h5 a.npy a.cfl a.nii a.nii.gz a.png"},
    {"mri_simulate", "--matrix 16x16 --coils 2", "a.h5"},
    {"poisson_solve", "data/charges.csv", "a.npy a.png", "grid.mtx"},
    {"ray_trace", "data/still_life.obj --size 8x8 --samples 1", "a.png a.pfm a.h5"},
    {"sparse_multiply", "data/plate.mtx", "a.npy", "tall.mtx"},
    {"train_digits", "data/pebbles.csv --label rock --epochs 3", "a.csv a.svg"},
    {"tree_search", "--playouts 1000", "a.svg"},
    {"wavelet_transform", "data/charges.csv", "a.h5 a.png", "grid.mtx"}};

Words split(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

/// A workspace whose folder out/ holds an earlier file for each of a job's outputs.
class Rerun {
 public:
  explicit Rerun(const Job& job) : job_(job) {
    fs::create_directory_symlink(project_file("data"), here / "data");
    fs::create_directory(here / "out");
    for (const std::string& name : split(job.outputs)) here.write("out/" + name, "earlier");
    earlier_ = outputs();
  }

  /// `launcher` runs the app, which writes `output`, or else the first.
  Words command(const Words& launcher, const std::string& arguments, const std::string& device = "cpu",
                const std::string& output = "") const {
    return with(with(with(launcher, {locate(job_.app)}), split(arguments)),
                {"--device", device, "-o", "out/" + (output.empty() ? split(job_.outputs)[0] : output)});
  }

  void check_failed(const Outcome& outcome, int status, const std::string& cause) const {
    CAPTURE(job_.app, outcome.err);
    CHECK(outcome.status == status);
    std::string error = outcome.err;
    while (error.starts_with(job_.app + ": warning: ")) error.erase(0, error.find('\n') + 1);
    CHECK(error.starts_with(job_.app + ": "));
    CHECK(std::ranges::count(error, '\n') == 1);
    CHECK_THAT(error, ContainsSubstring(cause));
    CHECK((outputs() == earlier_));
  }

  const Workspace here;

 private:
  std::map<std::string, std::string> outputs() const {
    std::map<std::string, std::string> contents;
    for (const auto& entry : fs::directory_iterator(here / "out"))
      contents[entry.path().filename()] = contents_of(entry.path());
    return contents;
  }

  const Job& job_;
  std::map<std::string, std::string> earlier_;
};

/// A named pipe that nobody reads, so that a program stops at the first thing that it prints there.
class FullPipe {
 public:
  explicit FullPipe(const fs::path& path) {
    REQUIRE(mkfifo(path.c_str(), 0600) == 0);
    descriptor_ = open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    const std::string page(4096, ' ');
    while (write(descriptor_, page.data(), page.size()) > 0) {
    }
  }
  ~FullPipe() { close(descriptor_); }
  FullPipe(const FullPipe&) = delete;
  FullPipe& operator=(const FullPipe&) = delete;

 private:
  int descriptor_ = -1;
};

/// Whether the process has become the app, and that has its handler for Ctrl-C.
bool handles_interrupts(pid_t program, const std::string& app) {
  const std::string status = contents_of("/proc/" + std::to_string(program) + "/status");
  constexpr std::size_t longest_name = 15;
  const std::size_t caught = status.find("SigCgt:");
  return status.starts_with("Name:\t" + app.substr(0, longest_name)) && caught != std::string::npos &&
         (std::stoull(status.substr(caught + 7), nullptr, 16) >> (SIGINT - 1) & 1) != 0;
}

TEST_CASE("the jobs that meet a failing machine cover every app") {
  Words apps, covered;
  for (const auto& entry : fs::directory_iterator(project_file("apps"))) {
    if (entry.path().extension() == ".cpp") apps.push_back(entry.path().stem());
  }
  std::ranges::sort(apps);
  for (const Job& job : jobs) covered.push_back(job.app);
  CHECK(covered == apps);
}

TEST_CASE("a disk that takes no more is one line, and leaves every app's earlier output whole", "[large]") {
  if (!has_program("prlimit")) return;
  // The limit on a file's size would hold for stderr too, were that not piped.
  const Words launcher{"bash", "-c", "set -o pipefail; prlimit --fsize=16 \"$@\" --quiet 2>&1 | cat >&2",
                       "-"};
  for (const Job& job : jobs) {
    const Rerun rerun(job);
    for (const std::string& output : split(job.outputs)) {
      rerun.check_failed(rerun.here.run(rerun.command(launcher, job.arguments, "cpu", output)), 3,
                         "out/" + output + ": cannot be written: file too large");
    }
  }
}

TEST_CASE("a summary that meets a full disk is a failure too") {
  const Rerun rerun(jobs.front());
  const Words launcher{"sh", "-c", "exec \"$@\" > /dev/full", "-"};
  const Outcome outcome = rerun.here.run(rerun.command(launcher, jobs.front().arguments));
  CHECK(outcome.status == 3);
  CHECK(outcome.err == "array_sort: standard output could not be written\n");
}

TEST_CASE("a folder that cannot be written to is one line in every app, before any work") {
  // Root may write anywhere, until it gives that right up.
  const Words launcher =
      geteuid() == 0 ? Words{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"} : Words{"env"};
  if (!has_program(launcher[0])) return;
  for (const Job& job : jobs) {
    const Rerun rerun(job);
    fs::permissions(rerun.here / "out", fs::perms::owner_read | fs::perms::owner_exec);
    const bool is_protected = rerun.here.run(with(launcher, {"test", "!", "-w", "out"})).status == 0;
    const Outcome outcome = rerun.here.run(rerun.command(launcher, job.arguments));
    fs::permissions(rerun.here / "out", fs::perms::owner_all);
    if (!is_protected) return skip("this user can write to any folder");
    rerun.check_failed(outcome, 3, "the folder out cannot be written to");
    CHECK(outcome.out.empty());
  }
}

TEST_CASE("Ctrl-C is one line, and leaves every app's earlier output whole") {
  for (const Job& job : jobs) {
    const Rerun rerun(job);
    const FullPipe pipe(rerun.here / "pipe");
    const pid_t program =
        rerun.here.start(rerun.command({"sh", "-c", "exec \"$@\" > pipe", "-"}, job.arguments));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!handles_interrupts(program, job.app) && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    kill(program, SIGINT);
    rerun.check_failed(rerun.here.finish(program), 128 + SIGINT, "interrupted");
  }
}

#if GRIDKEEL_HAS_CUDA
/// Holds the GPU's memory, as another program might.
class GpuFiller {
 public:
  GpuFiller() {
    for (void* block = nullptr; cudaMalloc(&block, block_bytes) == cudaSuccess;) blocks_.push_back(block);
    cudaGetLastError();
  }
  ~GpuFiller() {
    while (!blocks_.empty()) release_block();
  }
  GpuFiller(const GpuFiller&) = delete;
  GpuFiller& operator=(const GpuFiller&) = delete;

  void release_block() {
    cudaFree(blocks_.back());
    blocks_.pop_back();
  }

 private:
  static constexpr std::size_t block_bytes = std::size_t{64} << 20;
  std::vector<void*> blocks_;
};

void release_until_a_small_job_runs(GpuFiller& filler) {
  constexpr int most_blocks = 32;
  const Rerun rerun(jobs.front());
  const Words command = rerun.command({}, jobs.front().arguments, "cuda");
  for (int released = 0; rerun.here.run(command).status != 0; ++released) {
    REQUIRE(released < most_blocks);
    filler.release_block();
  }
}

TEST_CASE("a GPU out of memory is one line, and leaves every app's earlier output whole", "[.][full_gpu]") {
  if (!gpu()) return;
  GpuFiller filler;
  for (const Job& job : jobs) {
    const Rerun rerun(job);
    rerun.check_failed(rerun.here.run(rerun.command({}, job.arguments, "cuda")), 3, "memory");
  }

  // Now the GPU starts, and fails within the work.
  release_until_a_small_job_runs(filler);
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  for (const Job& job : jobs) {
    if (job.large_arguments.empty()) continue;
    const Rerun rerun(job);
    rerun.here.write("grid.mtx", banner + "6000 6000 1\n1 1 1\n");
    rerun.here.write("tall.mtx", banner + "50000000 50000000 1\n1 1 1\n");
    rerun.check_failed(rerun.here.run(rerun.command({}, job.large_arguments, "cuda")), 3, "memory");
  }
}
#endif

}  // namespace
}  // namespace gridkeel::testing

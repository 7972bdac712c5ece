#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "gridkeel/core/version.hpp"
#include "gridkeel/reference/compare.hpp"
#include "program.hpp"
#include "stored.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

namespace {

Words small_scan(const std::string& name = "scan.h5") {
  return {"mri_simulate", "--device", "cpu", "--matrix", "32x28", "--coils", "3",
          "--noise",      "0.01",     "-o",  name};
}

}  // namespace

TEST_CASE("every app answers --help and --version, and refuses an unknown option") {
  const std::string app =
      GENERATE("mri_recon", "mri_simulate", "sparse_multiply", "cg_solve", "graph_bfs", "bee_colony",
               "wavelet_transform", "kmeans_fit", "gmm_fit", "bayes_classify", "train_digits", "array_sort",
               "monte_carlo", "ray_trace", "game_of_life", "heat_flow", "boids_flock", "tree_search",
               "gridkeel_check");
  const Workspace here;
  CHECK_THAT(here.succeed({app, "--help"}).out, ContainsSubstring("Examples:\n  " + app));
  CHECK(here.succeed({app, "--version"}).out == app + " " + std::string(version()) + "\n");
  const Outcome outcome = here.run({app, "--frobnicate", "scan.h5"});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("--frobnicate"));
}

TEST_CASE("the demo's scan needs no options, and gives an image and a picture here") {
  const auto scan = project_file("data/phantom_radial.h5");
  CHECK(std::filesystem::file_size(scan) < 1'000'000);
  const Workspace here;
  const Outcome outcome = here.succeed({"mri_recon", scan});
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out,
             ContainsSubstring("ESPIRiT") && ContainsSubstring("device: " + Device::best().name()));
  REQUIRE(here.files() == Words{"phantom_radial_recon.h5", "phantom_radial_recon.png"});
  CHECK(contents_of(here / "phantom_radial_recon.png").substr(1, 3) == "PNG");
  CHECK(reference::magnitude_error_up_to_scale(read_dataset(here / "phantom_radial_recon.h5", "image"),
                                               read_dataset(scan, "true_image")) <= 0.17);
}

TEST_CASE("--json prints one object and nothing else, whatever a file is called") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const std::string name = "sc\"an \\ é.h5";
  Words simulate = small_scan(name);
  simulate.emplace_back("--json");
  const auto samples = here.succeed(simulate).json()["samples"];
  const auto json =
      here.succeed({"mri_recon", name, "--json", "--iterations", "4", "--device", option_for(device)}).json();
  CHECK(json["matrix"] == nlohmann::json({32, 28}));
  CHECK(json["coils"] == 3);
  CHECK(json["samples"] == samples);
  CHECK(samples == 51 * 64);
  CHECK(json["iterations"] == 4);
  CHECK(json["residual"] > 0);
  CHECK(json["seconds"] > 0);
  CHECK(json["device"] == device.name());
  CHECK(json["outputs"][1] == "sc\"an \\ é_recon.png");
  CHECK(here.succeed({"mri_recon", name, "--quiet", "--device", "cpu"}).out.empty());
}

TEST_CASE("--verify passes every method, and fails a result that is off") {
  const auto device = GENERATE(fast_devices());
  const std::string method = GENERATE("sense", "gridding", "fhd");
  const Workspace here;
  here.succeed(small_scan());
  Words command{"mri_recon", "scan.h5", "--verify", "--json",
                "--method",  method,    "--device", option_for(device)};
  CHECK(here.succeed(command).json()["verify_error"] <= (method == "fhd" ? 1e-5 : 2e-4));
  if (method == "fhd") return;
  command.insert(command.end(), {"--nufft-tolerance", "0.2"});
  const Outcome coarse = here.run(command);
  CHECK(coarse.status == 1);
  CHECK(coarse.json()["verify_error"] > 1e-3);
  command.emplace_back("--exact");
  CHECK(here.succeed(command).json()["verify_error"] <= 1e-5);
}

TEST_CASE("mri_simulate --verify passes a phantom that its voxels resolve, and fails one they do not") {
  const Workspace here;
  CHECK(here.succeed({"mri_simulate", "--matrix", "64x64", "--noise", "1", "--verify", "--json"})
            .json()["verify_error"] <= 0.02);
  CHECK(here.run({"mri_simulate", "--matrix", "6x6", "--verify"}).status == 1);
}

TEST_CASE("--memory-limit gives the same image, or says that nothing fits") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.succeed({"mri_simulate", "--matrix", "128x128", "--coils", "48", "--shots", "20", "--with-maps", "-o",
                "scan.h5"});
  const auto unlimited = here.reconstruct(device, "scan.h5", {"--iterations", "4"});
  Words command{"mri_recon",    "scan.h5", "--device",       option_for(device),
                "--iterations", "4",       "--memory-limit", "5M"};
  CHECK_THAT(here.succeed(command).out, ContainsSubstring("coil by coil"));
  CHECK(reference::relative_error(read_dataset(here / "scan_recon.h5", "image"), unlimited.values) <= 1e-5);
  command.back() = "100KiB";
  const Outcome outcome = here.run(command);
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("under a limit of 100 KiB"));
}

TEST_CASE("a bad option is exit 2, with one line that names it") {
  const Workspace here;
  here.succeed(small_scan());
  const std::string before = contents_of(here / "scan.h5");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--iterations", "0"}, "--iterations: '0'"},
      {{"--iterations", "3.5"}, "whole number"},
      {{"--lambda", "0,01"}, "--lambda: '0,01'"},
      {{"--lambda", "nan"}, "--lambda"},
      {{"--method", "magic"}, "sense|gridding|fhd"},
      {{"--method", "fhd", "--lambda", "1"}, "sense, cs and tv alone"},
      {{"--matrix", "64"}, "256x256"},
      {{"--matrix", "64x0"}, "--matrix"},
      {{"--memory-limit", "4 parsecs"}, "--memory-limit"},
      {{"--device", "cuda:x"}, "--device"},
      {{"-o", "image.jpg"}, "image.jpg"},
      {{"-o", "absent/image.h5"}, "no folder absent"},
      {{"-o", "./scan.h5"}, "is an input"}};
  for (const auto& [options, cause] : cases) {
    Words command{"mri_recon", "scan.h5"};
    command.insert(command.end(), options.begin(), options.end());
    const Outcome outcome = here.run(command);
    CAPTURE(options);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(cause));
    CHECK(std::count(outcome.err.begin(), outcome.err.end(), '\n') == 1);
  }
  CHECK(here.files() == Words{"scan.h5"});
  CHECK((contents_of(here / "scan.h5") == before));
}

TEST_CASE("asking for a GPU that is not there is exit 3, with no fallback") {
  const Workspace here;
  here.succeed(small_scan());
  const Outcome outcome = here.run({"mri_recon", "scan.h5", "--device", "cuda:99"});
  CHECK(outcome.status == 3);
  CHECK(here.files() == Words{"scan.h5"});
}

TEST_CASE("an interrupted run exits with 128 plus the signal, and leaves the earlier result whole") {
  const int signal = GENERATE(SIGINT, SIGTERM);
  const Workspace here;
  here.succeed({"mri_simulate", "--matrix", "64x64x32", "--coils", "2", "--shots", "2000", "--with-maps",
                "-o", "scan.h5"});
  std::ofstream(here / "scan_recon.h5") << "earlier";
  const pid_t program = here.start({"mri_recon", "scan.h5", "--device", "cpu", "--exact"});
  while (!here.has_printed()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  kill(program, signal);
  CHECK(here.finish(program).status == 128 + signal);
  CHECK(here.files() == Words{"scan.h5", "scan_recon.h5"});
  CHECK(contents_of(here / "scan_recon.h5") == "earlier");
}

TEST_CASE("gridkeel_check passes on every device") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const auto json =
      here.succeed({"gridkeel_check", "--json", "--device", option_for(device), "-o", "report.json"}).json();
  CHECK(json["failed"] == 0);
  CHECK(json["passed"] >= 36);
  CHECK(nlohmann::json::parse(contents_of(here / "report.json"))["checks"] == json["checks"]);
}

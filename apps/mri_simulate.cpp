#include <fmt/core.h>

#include "common/console.hpp"
#include "gridkeel/io/mri.hpp"
#include "verify/mri.hpp"

namespace gridkeel::apps {
namespace {

constexpr const char* name = "mri_simulate";

const CommandLine::Choices<mri::Sampling> samplings{{"radial", mri::Sampling::radial},
                                                    {"spiral", mri::Sampling::spiral},
                                                    {"cartesian", mri::Sampling::cartesian}};

struct Options {
  CommonOptions common;
  std::string output = "phantom.h5";
  mri::SimulateOptions simulate;
  bool with_maps = false;
  bool verify = false;
};

std::optional<Options> parse_options(int argc, char** argv) {
  Options o;
  mri::SimulateOptions& s = o.simulate;
  CommandLine line(name, "Simulates a multi-coil MRI scan of the Shepp-Logan phantom.",
                   "  mri_simulate -o phantom.h5\n"
                   "  mri_simulate --matrix 64x64x32 --sampling spiral --noise 0.02 --with-maps -o volume.h5",
                   o.common);
  line.value("-o,--output", "FILE", o.output, parse_text, "The .h5 file to write (default phantom.h5)");
  line.value("--matrix", "XxY[xZ]", s.matrix, parse_matrix, "The image's size (default 128x128)");
  line.value("--coils", "N", s.coils, parse_count, "How many coils (default 8)");
  line.choice("--sampling", s.sampling, samplings, "The trajectory (default radial)");
  line.value("--shots", "N", s.shots, parse_count, "Spokes, spiral arms or lines (default: Nyquist's limit)");
  line.value("--noise", "S", s.noise, parse_magnitude,
             "Noise in a voxel of a full scan; the skull is 1 (default 0)");
  line.value("--seed", "N", s.seed, parse_seed, "Chooses the noise");
  line.flag("--with-maps", o.with_maps, "Store the true coil maps, so that none need be estimated");
  line.flag("--verify", o.verify, "Check the samples against the CPU reference's DFT of the true image");
  if (!line.read(argc, argv)) return std::nullopt;

  const auto extension = std::filesystem::path(o.output).extension();
  if (extension != ".h5" && extension != ".hdf5")
    throw InvalidArgument(o.output + ": the extension must be .h5 or .hdf5");
  check_output(o.output);
  return o;
}

io::Provenance provenance(const mri::SimulateOptions& s) {
  return {name, to_text({{"matrix", to_json(s.matrix)},
                         {"coils", s.coils},
                         {"sampling", word_for(s.sampling, samplings)},
                         {"shots", s.shots ? Json(*s.shots) : Json()},
                         {"noise", s.noise},
                         {"seed", s.seed}})};
}

double verify_without_noise(const Device& device, mri::SimulateOptions options,
                            const mri::Simulation& simulation) {
  const bool noisy = std::exchange(options.noise, 0) > 0;
  return verify_simulation(noisy ? mri::simulate(device, options) : simulation, options.seed);
}

ExitStatus simulate(const Options& o) {
  Console console(name, o.common);
  const ChosenDevice chosen = open_device(o.common.device);
  mri::Simulation simulation = mri::simulate(chosen.device, o.simulate);
  mri::Scan& scan = simulation.scan;
  const Index samples = scan.frames.front().samples.kspace.size() / scan.coils;
  console.describe_device(chosen);
  console.say(fmt::format("{} scan: matrix {}, {} coil{}, {} samples",
                          word_for(o.simulate.sampling, samplings), to_string(scan.matrix), scan.coils,
                          scan.coils == 1 ? "" : "s", samples));
  const ExitStatus status =
      o.verify
          ? console.verdict(verify_without_noise(chosen.device, o.simulate, simulation), simulation_threshold)
          : ExitStatus::done;

  if (!o.with_maps) scan.frames.front().maps = {};
  io::write_scan(o.output, scan, {provenance(o.simulate), simulation.true_image});
  console.describe_outputs({o.output});
  console["matrix"] = to_json(scan.matrix);
  console["coils"] = scan.coils;
  console["samples"] = samples;
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(name, argc, argv, parse_options, simulate);
}

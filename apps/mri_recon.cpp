#include <fmt/core.h>

#include <algorithm>

#include "common/console.hpp"
#include "gridkeel/io/mri.hpp"
#include "verify/mri.hpp"
#include "verify/worse.hpp"

namespace gridkeel::apps {
namespace {

constexpr const char* name = "mri_recon";

const CommandLine::Choices<mri::Method> methods{
    {"sense", mri::Method::sense}, {"gridding", mri::Method::gridding}, {"fhd", mri::Method::fhd}};
const CommandLine::Choices<mri::Weighting> weightings{{"auto", mri::Weighting::automatic},
                                                      {"none", mri::Weighting::none}};
const CommandLine::Choices<io::TrajectoryUnits> units{{"auto", io::TrajectoryUnits::automatic},
                                                      {"cycles", io::TrajectoryUnits::cycles},
                                                      {"normalized", io::TrajectoryUnits::normalized},
                                                      {"radians", io::TrajectoryUnits::radians}};

struct Options {
  CommonOptions common;
  std::string scan;
  std::vector<std::string> outputs;
  io::ReadScanOptions read{.memory_map = true};
  mri::ReconstructOptions reconstruct;
  Index memory_limit = 0;
  bool verify = false;
  std::uint64_t seed = 0;
};

std::optional<Options> parse_options(int argc, char** argv) {
  Options o;
  mri::ReconstructOptions& r = o.reconstruct;
  bool no_whitening = false;
  CommandLine line(name, "Reconstructs a raw multi-coil MRI scan.",
                   "  mri_recon data/phantom_radial.h5\n"
                   "  mri_recon data/phantom_radial.h5 --lambda 0.01 -o image.h5 -o image.png",
                   o.common);
  line.argument("SCAN", o.scan, "An HDF5 file in gridkeel's, the ISMRMRD or the ISMRM challenge layout");
  line.list("-o,--output", "FILE", o.outputs,
            "An .h5 or .png to write (default: <name>_recon.h5 and .png, here)");
  line.choice("--method", r.method, methods, "CG-SENSE (default), gridding, or the exact adjoint");
  line.value("--iterations", "N", r.iterations, parse_count,
             "Take N CG steps (default: stop on the residual)");
  line.value("--tolerance", "T", r.tolerance, parse_magnitude, "The relative residual at which CG stops");
  line.value("--lambda", "L", r.lambda, parse_magnitude,
             "Regularisation, relative to the largest eigenvalue");
  line.choice("--weights", r.weights, weightings, "The file's or the density's weights (default), or none");
  line.flag("--exact", r.exact, "Use exact sums in place of the NUFFT");
  line.value("--nufft-tolerance", "T", r.nufft_tolerance, parse_magnitude,
             "The NUFFT's relative error (default 1e-4)");
  line.flag("--no-whitening", no_whitening, "Leave the scan's noise records unused");
  line.value("--matrix", "XxY[xZ]", o.read.matrix, parse_matrix, "Replaces the matrix that the file gives");
  line.value("--trajectory", "FILE", o.read.trajectory, parse_text,
             "A trajectory, as .npy or FILE.h5[:/dataset]");
  line.choice("--trajectory-units", o.read.trajectory_units, units, "Whether k spans +-N/2, +-0.5 or +-pi");
  line.value("--maps", "FILE", o.read.maps, parse_text,
             "Coil maps [coil, (z,) y, x], as .npy or FILE.h5[:/dataset]");
  line.value("--map-threshold", "T", r.maps.threshold, parse_magnitude,
             "Where estimated maps end (default 0.8; 0 for nowhere)");
  line.value("--memory-limit", "SIZE", o.memory_limit, parse_bytes,
             "The most device memory for arrays, such as 4G");
  line.flag("--verify", o.verify, "Check the result against the CPU reference");
  line.value("--seed", "N", o.seed, parse_seed, "Chooses the places that --verify checks");
  if (!line.read(argc, argv)) return std::nullopt;

  r.whiten = !no_whitening;
  if (r.method != mri::Method::sense && (r.iterations || r.tolerance || r.lambda)) {
    throw InvalidArgument("--iterations, --tolerance and --lambda apply to --method sense alone");
  }
  if (o.outputs.empty()) {
    const std::string stem = std::filesystem::path(o.scan).stem().string() + "_recon";
    o.outputs = {stem + ".h5", stem + ".png"};
  }
  for (const std::string& output : o.outputs) {
    if (!io::can_write_images(output))
      throw InvalidArgument(output + ": the extension must be .h5, .hdf5 or .png");
    check_output(output, {o.scan, o.read.trajectory, o.read.maps});
  }
  return o;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

io::Provenance provenance(const Options& o, const Device& device, const Json& notes) {
  const mri::ReconstructOptions& r = o.reconstruct;
  return {name, to_text({{"scan", o.scan},
                         {"method", word_for(r.method, methods)},
                         {"iterations", or_null(r.iterations)},
                         {"tolerance", or_null(r.tolerance)},
                         {"lambda", or_null(r.lambda)},
                         {"weights", word_for(r.weights, weightings)},
                         {"exact", r.exact},
                         {"nufft_tolerance", r.nufft_tolerance},
                         {"whiten", r.whiten},
                         {"map_threshold", r.maps.threshold},
                         {"matrix", o.read.matrix ? to_json(*o.read.matrix) : Json()},
                         {"trajectory", o.read.trajectory},
                         {"trajectory_units", word_for(o.read.trajectory_units, units)},
                         {"maps", o.read.maps},
                         {"device", device.name()},
                         {"notes", notes}})};
}

void describe_scan(Console& console, const std::string& path, const io::ScanFile& file) {
  const mri::Scan& scan = file.scan;
  Index samples = 0;
  for (const mri::Frame& frame : scan.frames)
    samples = std::max(samples, frame.samples.kspace.size() / scan.coils);
  std::string axes;
  for (const mri::Axis& axis : scan.axes) axes += fmt::format(", {} x {}", axis.size, axis.name);
  console.say(fmt::format("{}: {} layout, matrix {}, {} coil{}, {} samples{}", path, file.format,
                          to_string(scan.matrix), scan.coils, scan.coils == 1 ? "" : "s", samples, axes));
  console["format"] = file.format;
  console["matrix"] = to_json(scan.crop.value_or(scan.matrix));
  console["coils"] = scan.coils;
  console["samples"] = samples;
  console["frames"] = scan.frames.size();
  for (const std::string& line : file.notes) console.note(line);
  for (const std::string& line : file.warnings) console.warn(line);
}

void describe_result(Console& console, const Options& o, const mri::Reconstruction& result) {
  for (const std::string& line : result.notes) console.note(line);
  for (const std::string& line : result.warnings) console.warn(line);
  const std::string method = word_for(o.reconstruct.method, methods);
  const std::string steps =
      o.reconstruct.method == mri::Method::sense
          ? fmt::format(", {} iterations, residual {:.1e}", result.iterations, result.residual)
          : "";
  console.say(fmt::format("{}: image {}{}", method, to_string(result.images.matrix), steps));
  console["method"] = method;
  console["iterations"] = result.iterations;
  console["residual"] = result.residual;
  console["converged"] = result.converged;
}

ExitStatus reconstruct(Options o) {
  Console console(name, o.common);
  auto opening = start_opening_device(o.common.device, o.memory_limit);
  const io::ScanFile file = io::read_scan(o.scan, o.read);
  const ChosenDevice chosen = opening.get();
  describe_scan(console, o.scan, file);
  console.describe_device(chosen);

  if (console.shows_progress()) {
    o.reconstruct.on_progress = [&](const mri::Progress& progress) {
      console.progress(progress.stage, progress.fraction);
    };
  }
  double verify_error = 0;
  const detail::FrameObserver verify = [&](const detail::SolvedFrame& frame) {
    verify_error = worse(verify_error, verify_frame(frame, file.scan, o.reconstruct.method, o.seed));
  };
  const mri::Reconstruction result = naming_file(o.scan, [&] {
    return detail::reconstruct_observed(chosen.device, file.scan, o.reconstruct, o.verify ? verify : nullptr);
  });
  describe_result(console, o, result);
  const ExitStatus status =
      o.verify ? console.verdict(verify_error, verify_threshold(o.reconstruct.method)) : ExitStatus::done;

  for (const std::string& output : o.outputs) {
    io::write_images(output, result.images, provenance(o, chosen.device, console["notes"]));
  }
  console.describe_outputs(o.outputs);
  console["peak_device_bytes"] = chosen.device.peak_memory();
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(name, argc, argv, parse_options, reconstruct);
}

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "checks.hpp"

namespace gridkeel::testing {
namespace {

using Records = std::vector<Acquisition>;
using Axes = std::vector<mri::Axis>;

const std::string grid_4x4 = space("encodedSpace", {4, 4, 1});
const std::string radial_8x8 = space("encodedSpace", {8, 8, 1}) + "<trajectory>radial</trajectory>";

std::string centre(int step, int line) {
  const std::string name = "kspace_encoding_step_" + std::to_string(step);
  return "<encodingLimits><" + name + "><center>" + std::to_string(line) + "</center></" + name +
         "></encodingLimits>";
}

io::ScanFile read(const std::string& encoding, const Records& records,
                  const io::ReadScanOptions& options = {}) {
  const Scratch scratch;
  write_ismrmrd(scratch.path, header(encoding), records);
  return scratch.read(options);
}

void check_refused(const std::string& encoding, const Records& records, const std::string& cause) {
  const Scratch scratch;
  write_ismrmrd(scratch.path, header(encoding), records);
  check_refusal(scratch.path, cause);
}

/// A record of one coil and one sample, at kx = 0.
Acquisition point(float value, Acquisition record = {}) {
  record.samples = record.coils = 1;
  record.center_sample = 0;
  record.data = {value};
  return record;
}

Reals places(const io::ScanFile& file) { return values(file.scan.frames[0].samples.trajectory); }
Complexes samples(const io::ScanFile& file, int frame = 0) {
  return values(file.scan.frames[frame].samples.kspace);
}

TEST_CASE("Cartesian lines are placed around the header's centre, in the order of their counters") {
  const io::ScanFile file =
      read(space("encodedSpace", {4, 8, 1}) + centre(1, 3),
           {{.discard_pre = 1, .discard_post = 1, .line = 5, .data = {0, 3, 4, 0, 0, 7, 8, 0}},
            {.samples = 2, .center_sample = 2, .line = 0, .data = {1, 2, 5, 6}}});
  CHECK(file.format == "ISMRMRD");
  CHECK(file.warnings.empty());
  CHECK(file.scan.matrix == GridShape(4, 8));
  CHECK(places(file) == Reals{-2, -3, -1, -3, -1, 2, 0, 2});
  CHECK(samples(file) == Complexes{1, 2, 3, 4, 5, 6, 7, 8});
}

TEST_CASE("a reversed readout is turned around, after its discards") {
  const io::ScanFile file = read(
      grid_4x4, {{.flags = flags({22}), .coils = 1, .discard_pre = 1, .line = 2, .data = {99, 3, 2, 1}}});
  CHECK(places(file) == Reals{-2, 0, -1, 0, 0, 0});
  CHECK(samples(file) == Complexes{1, 2, 3});
}

TEST_CASE("volumes, averages and unset centres are placed") {
  const io::ScanFile volume =
      read(space("encodedSpace", {3, 5, 4}) + centre(2, 1),
           {point(2, {.line = 4, .partition = 0, .average = 1}), point(1, {.line = 4, .partition = 0})});
  CHECK(volume.scan.matrix == GridShape(3, 5, 4));
  CHECK(places(volume) == Reals{0, 2, -1, 0, 2, -1});
  CHECK(samples(volume) == Complexes{1, 2});

  const io::ScanFile unset = read(grid_4x4 + centre(1, 0), {{.center_sample = 0, .line = 3}});
  CHECK(places(unset) == Reals{-2, 1, -1, 1, 0, 1, 1, 1});
  CHECK(unset.warnings.size() == 2);
}

TEST_CASE("flags sort records into image, calibration, noise and the rest") {
  Records records{point(1, {.flags = flags({25}), .line = 0}),
                  point(2, {.flags = flags({21}), .line = 1}),
                  point(3, {.flags = flags({20}), .line = 2}),
                  point(4, {.flags = flags({20, 21}), .line = 3}),
                  point(5, {.flags = flags({19})}),
                  point(6, {.flags = flags({19})}),
                  {.samples = 0, .data = {}}};
  for (const int flag : {23, 24, 26, 27, 28, 29, 30, 31}) records.push_back({.flags = flags({flag})});
  const io::ScanFile file = read(grid_4x4, records);
  CHECK(samples(file) == Complexes{1, 2, 4});
  CHECK(values(file.scan.frames[0].calibration.kspace) == Complexes{2, 3, 4});
  CHECK(values(file.scan.frames[0].calibration.trajectory) == Reals{0, -1, 0, 0, 0, 1});
  CHECK(values(file.scan.noise) == Complexes{5, 6});
  CHECK_THAT(joined(file.warnings), ContainsSubstring("1 line of EPI phase correction"));
}

TEST_CASE("noise records are joined coil by coil, unless they are zero or of other coils") {
  const Acquisition noise{.flags = flags({19}), .samples = 2, .data = {1, 2, 4, 5}};
  const io::ScanFile file = read(
      grid_4x4,
      {noise, {}, {.flags = flags({19}), .samples = 1, .data = {3, 6}}, point(9, {.flags = flags({19})})});
  CHECK(values(file.scan.noise) == Complexes{1, 2, 3, 4, 5, 6});
  CHECK_THAT(joined(file.warnings), ContainsSubstring("left out 1 noise record"));
  CHECK(read(grid_4x4, {{}, {.flags = flags({19}), .data = Complexes(8)}}).scan.noise.empty());
}

TEST_CASE("counters make frames, which share trajectories and their slice's calibration") {
  const io::ScanFile file =
      read(grid_4x4, {point(4, {.slice = 3, .repetition = 1}), point(1), point(3, {.slice = 3}),
                      point(2, {.repetition = 1}), point(10, {.flags = flags({20})}),
                      point(30, {.flags = flags({20}), .slice = 3, .contrast = 7})});
  const std::vector<mri::Frame>& frames = file.scan.frames;
  REQUIRE(file.scan.axes == Axes{{"slice", 2}, {"repetition", 2}});
  for (int i = 0; i < 4; ++i) {
    CHECK(samples(file, i) == Complexes(1, static_cast<float>(i + 1)));
    CHECK(values(frames[i].calibration.kspace) == Complexes(1, i < 2 ? 10 : 30));
    CHECK(frames[i].samples.trajectory.data() == frames[0].samples.trajectory.data());
  }
  CHECK(frames[2].calibration.kspace.data() == frames[3].calibration.kspace.data());
}

TEST_CASE("a scan that was stopped early is read with a warning") {
  const io::ScanFile lacks_slice =
      read(grid_4x4, {point(1), point(2, {.slice = 1}), point(3, {.flags = flags({21}), .repetition = 1})});
  CHECK(lacks_slice.scan.axes == Axes{{"slice", 2}});
  CHECK(samples(lacks_slice, 1) == Complexes{2});
  CHECK_THAT(joined(lacks_slice.warnings), ContainsSubstring("left out repetition 1"));

  const io::ScanFile lacks_lines =
      read(grid_4x4, {point(1), point(2, {.line = 1}), point(3, {.line = 2}), point(4, {.repetition = 1})});
  CHECK(samples(lacks_lines, 1) == Complexes{4});
  CHECK_THAT(joined(lacks_lines.warnings), ContainsSubstring("has 1 of 3 records"));

  const io::ScanFile ragged = read(grid_4x4, {point(3, {.slice = 1}), point(1), point(2, {.contrast = 1})});
  CHECK(ragged.scan.axes == Axes{{"frame", 3}});
  CHECK(samples(ragged, 2) == Complexes{3});
  CHECK_THAT(joined(ragged.warnings), ContainsSubstring("(slice, contrast)"));
}

TEST_CASE("a second encoding space gives calibration lines, and no images") {
  const std::string spaces = space("encodedSpace", {4, 8, 1}, {200, 200, 5}) + "</encoding><encoding>" +
                             space("encodedSpace", {4, 2, 1}, {200, 200, 5});
  const io::ScanFile file =
      read(spaces, {point(1), point(2, {.flags = flags({20}), .encoding = 1}), point(3, {.encoding = 1})});
  CHECK(samples(file) == Complexes{1});
  CHECK(places(file) == Reals{0, -4});
  CHECK(values(file.scan.frames[0].calibration.trajectory) == Reals{0, -1});
  CHECK_THAT(joined(file.warnings), ContainsSubstring("further encoding spaces"));
}

TEST_CASE("a stored trajectory overrides line numbers, and its third column depends on the matrix") {
  const auto with_third = [](float a, float b) {
    return Acquisition{.samples = 3,
                       .coils = 1,
                       .discard_pre = 1,
                       .dimensions = 3,
                       .line = 77,
                       .trajectory = {NAN, 9, 9, -0.5, 0.25, a, 0.125, 0, b},
                       .data = {NAN, 1, 2}};
  };
  const io::ScanFile weighted = read(radial_8x8, {with_third(0, 7)});
  CHECK(places(weighted) == Reals{-4, 2, 1, 0});
  CHECK(values(weighted.scan.frames[0].weights) == std::vector<float>{0, 7});
  CHECK(read(radial_8x8, {with_third(1, 1)}).scan.frames[0].weights.empty());

  const io::ScanFile signed_third = read(radial_8x8, {with_third(-0.25, 0.5)});
  CHECK(signed_third.scan.frames[0].weights.empty());
  CHECK_THAT(joined(signed_third.warnings), ContainsSubstring("no density weight"));
  CHECK(places(read(space("encodedSpace", {8, 8, 4}), {with_third(-0.25, 0.5)})) ==
        Reals{-4, 2, -1, 1, 0, 2});
}

TEST_CASE("a stack of stars takes kz from its partitions") {
  const io::ScanFile file = read(space("encodedSpace", {8, 8, 4}),
                                 {point(2, {.dimensions = 2, .partition = 3, .trajectory = {0.25, 0}}),
                                  point(1, {.dimensions = 2, .trajectory = {-0.5, 0}})});
  CHECK(file.scan.matrix == GridShape(8, 8, 4));
  CHECK(places(file) == Reals{-4, 0, -2, 2, 0, 1});
}

TEST_CASE("a Cartesian trajectory stored as normalized floats comes out whole") {
  const std::string encoding = space("encodedSpace", {6, 6, 1}) + "<trajectory>cartesian</trajectory>";
  CHECK(places(read(encoding, {point(1, {.dimensions = 2, .trajectory = {-0.5, 1.0F / 6}})})) ==
        Reals{-3, 1});
}

TEST_CASE("a supplied trajectory follows the counters, with or without discarded samples") {
  const Scratch scratch;
  const Acquisition first{.samples = 3, .coils = 1, .discard_pre = 1, .data = {0, 1, 2}};
  const Acquisition second{.samples = 3, .coils = 1, .discard_pre = 1, .line = 1, .data = {0, 3, 4}};
  Records records{second, first, second, first};
  records[0].slice = records[1].slice = 1;
  write_ismrmrd(scratch.path, header(radial_8x8), records);
  check_refusal(scratch.path,
                "the header's trajectory is 'radial', but the records store none; give --trajectory");

  const Path supplied = scratch.folder / "k.npy";
  const Reals k{-4, 0, 3, 0, 0, -4, 0, 3};
  for (const std::string& stored :
       {npy("<f8", "(4, 2)", bytes_of(k)),
        npy("<f8", "(2, 3, 2)", bytes_of(Reals{9, 9, -4, 0, 3, 0, 9, 9, 0, -4, 0, 3}))}) {
    write_bytes(supplied, stored);
    const io::ScanFile file = scratch.read({.trajectory = supplied});
    CHECK(values(file.scan.frames[1].samples.trajectory) == k);
    CHECK(samples(file, 1) == Complexes{1, 2, 3, 4});
  }
  write_bytes(supplied, npy("<f8", "(3, 2)", bytes_of(k)));
  check_refusal(scratch.path, "has 3 samples but an image has 4 per coil", {.trajectory = supplied});
}

TEST_CASE("the crop is the part of the matrix in the recon field of view") {
  const auto crop = [](const std::array<double, 3>& matrix, const std::array<double, 3>& lengths) {
    return read(space("encodedSpace", {16, 8, 1}, {400, 200, 5}) + space("reconSpace", matrix, lengths),
                {{.line = 4}})
        .scan.crop;
  };
  CHECK(crop({8, 8, 1}, {200, 200, 5}) == GridShape(8, 8));
  CHECK(crop({32, 32, 1}, {200, 150, 5}) == GridShape(8, 6));
  CHECK(crop({8, 6, 1}, {0, 0, 0}) == GridShape(8, 8));
  CHECK_FALSE(crop({8, 4, 1}, {400, 200, 5}).has_value());
}

TEST_CASE("the affine takes voxels to RAS, also on another matrix") {
  const Acquisition record{.line = 2,
                           .position = {10, 20, 30},
                           .read_dir = {0, 1, 0},
                           .phase_dir = {1, 0, 0},
                           .slice_dir = {0, 0, -1}};
  const std::string encoding = space("encodedSpace", {8, 5, 1}, {0.16, 0.05, 0.004}) +
                               space("reconSpace", {4, 5, 1}, {0.08, 0.05, 0.004});
  const mri::Geometry geometry = read(encoding, {record}).scan.geometry;
  CHECK(geometry.field_of_view_mm == std::array<double, 3>{160, 50, 4});
  CHECK(geometry.affine == std::array<double, 16>{0, -10, 0, 10, -20, 0, 0, 60, 0, 0, -4, 30, 0, 0, 0, 1});

  const mri::Scan finer = read(encoding, {record}, {.matrix = GridShape(16, 5)}).scan;
  CHECK(finer.crop == GridShape(8, 5));
  CHECK(finer.geometry.field_of_view_mm == geometry.field_of_view_mm);
  CHECK(finer.geometry.affine ==
        std::array<double, 16>{0, -10, 0, 10, -10, 0, 0, 60, 0, 0, -4, 30, 0, 0, 0, 1});
  CHECK_FALSE(read(encoding, {{}}).scan.geometry.affine.has_value());
}

TEST_CASE("the header may be spelled in many ways, in a group of any name") {
  const std::string xml = GENERATE(
      "\xEF\xBB\xBF" + header(space("encodedSpace", {4, 6, 1})),
      "\r\n  " + header(space("ENCODEDSPACE", {4, 6, 0})) + "\r\n",
      header("<!-- a remark --><trajectory> Cartesian\n</trajectory><encodedSpace><matrixSize><x>\r\n\t4.0 "
             "</x><y><![CDATA[+6]]></y></matrixSize></encodedSpace>"),
      std::string("<m:ismrmrdHeader "
                  "xmlns:m='urn:m'><m:note>\xE9</m:note><m:Encoding><m:encodedSpace><m:MatrixSize><m:X>4</"
                  "m:X><m:Y>6</m:Y>"
                  "</m:MatrixSize></m:encodedSpace></m:Encoding></m:ismrmrdHeader>"));
  CAPTURE(xml);
  const Scratch scratch;
  write_ismrmrd(scratch.path, xml, {point(1)}, "Measurement 1");
  CHECK(scratch.read().scan.matrix == GridShape(4, 6));
  CHECK(places(scratch.read()) == Reals{0, -3});
}

TEST_CASE("more records than one batch holds are all read") {
  constexpr int count = 5000;
  Records records;
  Complexes expected;
  for (int i = 0; i < count; ++i) {
    records.push_back(
        point(static_cast<float>(count - i), {.line = static_cast<std::uint16_t>(count - 1 - i)}));
    expected.emplace_back(i + 1);
  }
  CHECK((samples(read(space("encodedSpace", {2, count, 1}), records)) == expected));
}

TEST_CASE("faulty ISMRMRD files are refused with the record and the cause") {
  check_refused(grid_4x4, {}, "no image data");
  check_refused(grid_4x4, {{.flags = flags({19})}}, "no image data");
  check_refused(grid_4x4, {{.data = Complexes(8)}}, "every image sample in /dataset/data is zero");
  check_refused(grid_4x4, {{}, {.data = {1, 1, 1, 1, 1, 1, NAN, 1}}},
                "NaN in record 1 of /dataset/data, at coil 1, sample 2");
  check_refused(grid_4x4, {{}, {.data = ramp(7)}}, "record 1 of /dataset/data holds 14 numbers");
  check_refused(grid_4x4, {{.dimensions = 2, .trajectory = {1, 2}}}, "holds 2 coordinates");
  check_refused(grid_4x4, {{}, point(1)}, "has 1 coil, but record 0 has 2");
  check_refused(grid_4x4, {{}, {.dimensions = 2}}, "has a trajectory of 2 dimensions");
  check_refused(grid_4x4, {{.discard_pre = 3, .discard_post = 3}}, "discards 3 + 3 of its 4 samples");
  check_refused(grid_4x4, {{.samples = 65535, .coils = 65535}}, "claim 32.0 GiB");
  check_refused(grid_4x4, {{.line = 600}}, "reaches ky = 598");
  check_refused(grid_4x4, {{}, {.partition = 1}}, "the matrix 4x4 is 2-D");
  check_refused(grid_4x4, {{.encoding = 1}}, "encoding space 1");
  check_refused("", {{}}, "give --matrix");
  check_refused("<open>", {{}}, "/dataset/xml is not XML");
  check_refused(space("encodedSpace", {1e4, 1e4, 1e4}), {{}}, "10000x10000x10000, 1e+12 voxels");
  check_refused("<encodedSpace><matrixSize><x>4,5</x></matrixSize></encodedSpace>", {{}},
                "matrixSize/x is '4,5'");
}

TEST_CASE("the public simulated scans are read, and the bare protocol is refused") {
  const auto folder = public_data("mri");
  if (!folder) return;
  const io::ScanFile jemris = io::read_scan(*folder / "jemris_spiral.h5");
  CHECK(jemris.scan.matrix == GridShape(220, 220));
  CHECK(places(jemris).size() == 2 * 15 * 4940);
  CHECK(places(jemris)[1] == Approx(-0.00578076));
  CHECK(jemris.warnings.empty());

  const io::ScanFile koma = io::read_scan(*folder / "koma.mrd");
  CHECK(koma.scan.matrix == GridShape(101, 101));
  CHECK_FALSE(koma.scan.crop.has_value());
  CHECK(places(koma).front() == -50.5);
  CHECK(koma.scan.geometry.field_of_view_mm.value()[0] == Approx(232.3));
  CHECK(koma.scan.geometry.field_of_view_mm.value()[2] == 1);
  CHECK(koma.warnings.empty());

  check_refusal(*folder / "protocol_only.h5", "no scan");
}

int run(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1, nullptr);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0)
    waitpid(child, &status, 0);
  return status;
}

TEST_CASE("the samples of ISMRMRD's generator follow the model at the places that are read") {
  const std::string generator = "ismrmrd_generate_cartesian_shepp_logan";
  if (!has_program(generator)) return;
  const Scratch scratch;
  REQUIRE(run({generator, "-m", "16", "-c", "1", "-n", "0", "-a", "2", "-w", "4", "-o", scratch.path}) == 0);
  // The coil's image lies on the encoded matrix, so it can be loaded in place of maps.
  const mri::Scan scan = scratch.read({.maps = scratch.path.string() + ":/dataset/coil_images"}).scan;
  REQUIRE(scan.matrix == GridShape(32, 16));
  CHECK(scan.crop == GridShape(16, 16));
  REQUIRE(scan.axes == Axes{{"repetition", 2}});
  for (const mri::Frame& frame : scan.frames) {
    CHECK(frame.samples.kspace.size() == 32 * 8);
    CHECK(frame.calibration.kspace.size() == 32 * 4);
    double worst = 0;
    for (const mri::Samples& part : {frame.samples, frame.calibration}) {
      for (Index m = 0; m < part.kspace.size(); ++m) {
        std::complex<double> sum;
        for (int y = 0; y < 16; ++y) {
          for (int x = 0; x < 32; ++x) {
            const double turns =
                part.trajectory[2 * m] * (x - 16) / 32 + part.trajectory[2 * m + 1] * (y - 8) / 16;
            sum +=
                std::complex<double>(frame.maps[32 * y + x]) * std::polar(1.0, -2 * std::numbers::pi * turns);
          }
        }
        worst = std::max(worst, std::abs(sum / std::sqrt(512.0) - std::complex<double>(part.kspace[m])));
      }
    }
    CHECK(worst < 1e-5);
  }
}

TEST_CASE("maps that cover only the crop are zero outside it") {
  const Scratch scratch;
  write_ismrmrd(scratch.path, header(space("encodedSpace", {4, 2, 1}) + space("reconSpace", {2, 2, 1})),
                {point(1)});
  write_bytes(scratch.folder / "maps.npy", npy("<f8", "(2, 2)", bytes_of(Reals{1, 2, 3, 4})));
  CHECK(values(scratch.read({.maps = scratch.folder / "maps.npy"}).scan.frames[0].maps) ==
        Complexes{0, 1, 2, 0, 0, 3, 4, 0});
}

}  // namespace
}  // namespace gridkeel::testing

#include <png.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <iterator>

#include "checks.hpp"
#include "examples.hpp"
#include "gridkeel/core/version.hpp"

namespace gridkeel::testing {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

void check_same(const mri::Geometry& a, const mri::Geometry& b) {
  CHECK(a.field_of_view_mm == b.field_of_view_mm);
  CHECK(a.affine == b.affine);
}

void check_same(const mri::Samples& a, const mri::Samples& b) {
  CHECK(values(a.trajectory) == values(b.trajectory));
  CHECK(values(a.kspace) == values(b.kspace));
}

void check_same(const mri::Scan& a, const mri::Scan& b) {
  CHECK(a.matrix == b.matrix);
  CHECK(a.coils == b.coils);
  CHECK(a.crop == b.crop);
  CHECK(values(a.noise) == values(b.noise));
  check_same(a.geometry, b.geometry);
  REQUIRE(a.axes == b.axes);
  for (std::size_t i = 0; i < a.frames.size(); ++i) {
    check_same(a.frames[i].samples, b.frames[i].samples);
    check_same(a.frames[i].calibration, b.frames[i].calibration);
    CHECK(values(a.frames[i].maps) == values(b.frames[i].maps));
    CHECK(values(a.frames[i].weights) == values(b.frames[i].weights));
  }
}

void check_same(const mri::Images& a, const mri::Images& b) {
  CHECK(a.matrix == b.matrix);
  CHECK(a.axes == b.axes);
  CHECK(values(a.values) == values(b.values));
  check_same(a.geometry, b.geometry);
}

Index file_count(const Path& folder) {
  return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
}

TEST_CASE("files of version 1 open whole") {
  const io::ScanFile file = io::read_scan(project_file("tests/io/fixtures/scan_v1.h5"));
  CHECK(file.warnings.empty());
  check_same(file.scan, example_scan());
  check_same(io::read_images(project_file("tests/io/fixtures/images_v1.h5")), example_images());
}

TEST_CASE("a scan comes back as it was written, and shared arrays are stored once") {
  const Scratch scratch;
  io::write_scan(scratch.path, example_scan(), {.true_image = std::vector<float>(12, 1)});
  const mri::Scan scan = scratch.read({.memory_map = GENERATE(false, true)}).scan;
  check_same(scan, example_scan());
  CHECK(scan.frames[0].samples.trajectory.data() == scan.frames[3].samples.trajectory.data());
  CHECK(scan.frames[0].weights.data() == scan.frames[3].weights.data());
  CHECK(scan.frames[2].maps.data() == scan.frames[3].maps.data());
  CHECK(describe_dataset(scratch.path, "kspace") == "{r: f4, i: f4} 2x2x2x3");
  CHECK(describe_dataset(scratch.path, "maps") == "{r: f4, i: f4} 2x2x3x4");
  CHECK(describe_dataset(scratch.path, "trajectory") == "f8 3x2");
  CHECK(describe_dataset(scratch.path, "calibration_trajectory") == "f4 2x2");
  CHECK(describe_dataset(scratch.path, "true_image") == "f4 3x4");
}

TEST_CASE("volumes with a trajectory for each frame come back as they were written") {
  const Scratch scratch;
  const mri::Scan scan{
      .matrix = {2, 2, 3},
      .coils = 1,
      .frames = {{{Reals{0, 1, 1}, ramp(1)}, ramp(12)}, {{Reals{0.5, 0, -1}, ramp(1, 5)}, ramp(12, 3)}},
      .axes = {{"slice", 1}, {"frame", 2}}};
  io::write_scan(scratch.path, scan);
  check_same(scratch.read().scan, scan);
}

TEST_CASE("a written scan is mapped on request, and outlives its file") {
  const Scratch scratch;
  io::write_scan(scratch.path, example_scan());
  const auto is_mapped = [&] {
    return read_bytes("/proc/self/maps").find(fs::canonical(scratch.folder.path())) != std::string::npos;
  };
  mri::Scan scan = scratch.read().scan;
  CHECK_FALSE(is_mapped());
  scan = scratch.read({.memory_map = true}).scan;
  CHECK(is_mapped());
  io::write_images(scratch.path, example_images());
  check_same(scan, example_scan());
  scan = {};
  CHECK_FALSE(is_mapped());
}

TEST_CASE("what a file cannot hold is refused, and nothing is written") {
  const Scratch scratch;
  mri::Scan scan = example_scan();
  scan.frames[1] = {{Reals{1, 1}, ramp(2)}};
  CHECK_THROWS_WITH(io::write_scan(scratch.path, scan), ContainsSubstring("as many samples in every frame"));
  scan = example_scan();
  scan.frames[3].maps = {};
  CHECK_THROWS_WITH(io::write_scan(scratch.path, scan), ContainsSubstring("as many maps in every frame"));
  CHECK_THROWS_WITH(io::write_scan(scratch.path, example_scan(), {.true_image = std::vector<float>(5)}),
                    ContainsSubstring("true image"));
  CHECK_THROWS_WITH(io::write_images(scratch.path, {.matrix = {4, 3}, .values = ramp(11)}),
                    ContainsSubstring("11 values"));
  CHECK_THROWS_WITH(io::write_images(scratch.path, {{1, 1}, {{"coil", 2}}, ramp(2)}),
                    ContainsSubstring("'coil' cannot name"));
  CHECK_THROWS_AS(io::write_images(scratch.folder / "image.jpg", example_images()), InvalidArgument);
  CHECK(file_count(scratch.folder.path()) == 0);
  CHECK(io::can_write_images("a.HDF5"));
  CHECK_FALSE(io::can_write_images("h5"));
}

TEST_CASE("images are stored as h5py stores them, with their axes and provenance") {
  const Scratch scratch;
  const std::string options = "{\"scan\": \"Gro\xC3\x9F.h5\"}" + std::string(GENERATE(0, 100000), ' ');
  io::write_images(scratch.path, example_images(), {"mri_recon", options});
  check_same(io::read_images(scratch.path), example_images());
  CHECK(describe_dataset(scratch.path, "image") == "{r: f4, i: f4} 2x3x4");
  CHECK(read_texts(scratch.path, "image", "axes") == Texts{"contrast"});
  CHECK(read_texts(scratch.path, "/", "program") == Texts{"mri_recon"});
  CHECK(read_texts(scratch.path, "/", "options") == Texts{options});
  CHECK(read_texts(scratch.path, "/", "gridkeel_version") == Texts{std::string(version())});

  const mri::Images volume{.matrix = {4, 3, 2}, .values = ramp(24)};
  io::write_images(scratch.path, volume);
  check_same(io::read_images(scratch.path), volume);
  CHECK(read_texts(scratch.path, "image", "axes").empty());

  io::write_scan(scratch.path, example_scan());
  CHECK_THROWS_WITH(io::read_images(scratch.path), ContainsSubstring("there is no /image"));
}

/// Makes writes beyond 40 bytes fail, as on a full disk, and raise a signal for `handler`.
class FullDisk {
 public:
  explicit FullDisk(void (*handler)(int)) : handler_(std::signal(SIGXFSZ, handler)) {
    getrlimit(RLIMIT_FSIZE, &limit_);
    const rlimit small{40, limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &limit_);
    std::signal(SIGXFSZ, handler_);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;

 private:
  void (*handler_)(int);
  rlimit limit_{};
};

void write_to_full_disk(const Path& path, void (*handler)(int)) {
  const FullDisk disk(handler);
  io::write_images(path, example_images());
}

TEST_CASE("a failed write leaves the earlier file whole and nothing else") {
  const TemporaryFolder folder;
  const Path path = folder / GENERATE("image.h5", "image.png");
  write_bytes(path, "earlier");
  CHECK_THROWS_AS(write_to_full_disk(path, SIG_IGN), io::WriteError);
  CHECK(read_bytes(path) == "earlier");
  CHECK(file_count(folder.path()) == 1);
  CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE) == 0);

  CHECK_THROWS_WITH(io::write_images(folder / "absent" / path.filename(), example_images()),
                    ContainsSubstring("its folder does not exist"));
  fs::remove(path);
  fs::create_directory(path);
  CHECK_THROWS_AS(io::write_images(path, example_images()), io::WriteError);
}

Path watched_folder;
std::atomic<Index> files_before_discarding, files_after_discarding;

TEST_CASE("a signal handler can discard the file that is being written") {
  const Scratch scratch;
  io::write_images(scratch.path, example_images());
  watched_folder = scratch.folder.path();
  // The signal comes from the writer's own system call, so this handler may allocate.
  const auto handler = [](int) {
    files_before_discarding = file_count(watched_folder);
    io::discard_unfinished_files();
    files_after_discarding = file_count(watched_folder);
  };
  CHECK_THROWS_AS(write_to_full_disk(scratch.path, handler), io::WriteError);
  CHECK(files_before_discarding.load() == 2);
  CHECK(files_after_discarding.load() == 1);
  check_same(io::read_images(scratch.path), example_images());
}

TEST_CASE("replacing a file keeps its permissions and the links to it") {
  const Scratch scratch;
  constexpr fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  write_bytes(scratch.path, "earlier");
  fs::permissions(scratch.path, owner_only);
  fs::create_symlink("scan.h5", scratch.folder / "link.h5");
  io::write_images(scratch.folder / "link.h5", example_images());
  CHECK(fs::is_symlink(scratch.folder / "link.h5"));
  CHECK(fs::status(scratch.path).permissions() == owner_only);
  check_same(io::read_images(scratch.path), example_images());
}

struct Picture {
  Index width, height;
  std::vector<std::uint8_t> pixels;

  int at(Index column, Index row) const { return pixels.at(row * width + column); }
};

Picture draw(const mri::Images& images) {
  const TemporaryFolder folder;
  io::write_images(folder / "image.png", images);
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_file(&png, (folder / "image.png").c_str()) != 0);
  REQUIRE(png.format == PNG_FORMAT_GRAY);
  Picture picture{png.width, png.height, std::vector<std::uint8_t>(std::size_t{png.width} * png.height)};
  REQUIRE(png_image_finish_read(&png, nullptr, picture.pixels.data(), 0, nullptr) != 0);
  return picture;
}

TEST_CASE("a picture shows the magnitude, enlarged, with y = 0 on top") {
  const float scale = GENERATE(1e-30F, 1.0F, 1e30F);
  const Picture picture =
      draw({.matrix = {2, 2}, .values = Complexes{{3 * scale, -4 * scale}, scale, 0, NAN}});
  REQUIRE(picture.width == 512);
  REQUIRE(picture.height == 512);
  CHECK(picture.at(255, 255) == 255);
  CHECK(picture.at(256, 0) == 51);
  CHECK(picture.at(0, 256) == 0);
  CHECK(picture.at(511, 511) == 0);
}

TEST_CASE("one bright voxel does not darken a picture, and a zero image is black") {
  Complexes image(1024, 2);
  image[0] = 1e6, image[1] = 0.4F;
  const Picture picture = draw({.matrix = {32, 32}, .values = image});
  CHECK(picture.at(16, 0) == 51);
  CHECK(picture.at(32, 0) == 255);
  const Picture black = draw({.matrix = {3, 3}, .values = Complexes(9)});
  CHECK(*std::max_element(black.pixels.begin(), black.pixels.end()) == 0);
}

TEST_CASE("a volume is shown as its three central planes") {
  const GridShape matrix(6, 4, 4);
  Complexes volume(matrix.count());
  volume[matrix.offset(0, 1, 2)] = 5;
  volume[matrix.offset(1, 2, 3)] = 2;
  volume[matrix.offset(3, 3, 0)] = 1;
  const Picture picture = draw({.matrix = matrix, .values = volume});
  constexpr Index zoom = 32;
  REQUIRE(picture.width == (6 + 6 + 4) * zoom);
  CHECK(picture.at(0, zoom) == 255);
  CHECK(picture.at((6 + 1) * zoom, 3 * zoom) == 102);
  CHECK(picture.at((12 + 3) * zoom, 0) == 51);
}

TEST_CASE("frames make a mosaic of bounded size") {
  const Picture three = draw({{1, 1}, {{"frame", 3}}, Complexes{1, 2, 5}});
  CHECK(std::vector{three.at(0, 0), three.at(256, 0), three.at(0, 256), three.at(256, 256)} ==
        std::vector{51, 102, 255, 0});

  const Picture many = draw({{1, 1}, {{"frame", 1000}}, ramp(1000)});
  CHECK(many.at(0, 0) == 0);
  CHECK(many.at(64, 0) == 4);
  CHECK(many.at(511, 511) == 255);

  const Picture wide = draw({.matrix = {10000, 3}, .values = Complexes(30000, 1)});
  CHECK(wide.width == 3334);
  CHECK(wide.at(3333, 0) == 255);
}

}  // namespace
}  // namespace gridkeel::testing

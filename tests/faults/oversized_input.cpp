// Small files that claim, or unpack to, more than an app under a cap of 2 GB can hold. Each must be refused
// by the check that comes before the work, which its words show. The sanitizers cannot run under such a cap.

#include <zlib.h>

#include <array>

#include "apps/program.hpp"
#include "io/text_checks.hpp"

namespace gridkeel::testing {
namespace {

using namespace std::string_literals;

constexpr int mebibyte = 1 << 20;
constexpr const char* grows_too_far = "of the file, which is too much of the";

std::string repeated(const std::string& unit, std::size_t times) {
  std::string all;
  while (times-- > 0) all += unit;
  return all;
}

std::string little_endian(std::initializer_list<std::uint32_t> words) { return bytes_of(std::vector(words)); }

std::string big_endian(std::uint32_t word) {
  const std::string bytes = little_endian({word});
  return {bytes.rbegin(), bytes.rend()};
}

/// `head`, then so many MiB of `unit`.
std::string gzip_bomb(const std::string& head, const std::string& unit, int mebibytes) {
  return gzipped(head) + repeated(gzipped(repeated(unit, mebibyte / unit.size())), mebibytes);
}

/// A zlib stream of `head`, then so many MiB of zeros. It has no end, which a reader should never reach.
std::string zlib_bomb(std::string head, int mebibytes) {
  z_stream stream{};
  REQUIRE(deflateInit(&stream, Z_BEST_COMPRESSION) == Z_OK);
  const auto pack = [&](std::string bytes) {
    std::string packed(mebibyte, '\0');
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FULL_FLUSH);
    return packed.substr(0, packed.size() - stream.avail_out);
  };
  std::string all = pack(std::move(head));
  all += repeated(pack(std::string(mebibyte, '\0')), mebibytes);
  deflateEnd(&stream);
  return all;
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::string grey_png(std::uint32_t side, int mebibytes) {
  return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", big_endian(side) + big_endian(side) + "\x08\0\0\0\0"s) +
         png_chunk("IDAT", zlib_bomb("", mebibytes)) + png_chunk("IEND", "");
}

/// Version 5, with one compressed variable of 2 GiB.
std::string matlab_bomb() {
  constexpr std::uint32_t side = 1 << 14, bytes = side * side * 8;
  const std::string head = little_endian({14, bytes + 56, 6, 8, 6, 0, 5, 8, side, side, 1, 6}) +
                           "kspace\0\0"s + little_endian({9, bytes});
  const std::string packed = zlib_bomb(head, bytes / mebibyte);
  std::string header = "MATLAB 5.0 MAT-file";
  header.resize(124, ' ');
  return header + "\0\1IM"s + little_endian({15, static_cast<std::uint32_t>(packed.size())}) + packed;
}

/// /array, which is 512 MiB of floats in deflated chunks.
void write_hdf5_bomb(const Path& path) {
  const std::array<hsize_t, 2> shape{512, mebibyte / sizeof(float)}, chunk{1, shape[1]};
  const std::string packed = zlib_bomb("", 1);
  const H5File file(path);
  const hid_t space = H5Screate_simple(2, shape.data(), nullptr), creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 2, chunk.data());
  H5Pset_deflate(creation, 9);
  const hid_t dataset =
      H5Dcreate2(file.id(), "array", H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  for (std::array<hsize_t, 2> at{}; at[0] < shape[0]; ++at[0])
    H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, at.data(), packed.size(), packed.data());
  H5Dclose(dataset);
  H5Pclose(creation);
  H5Sclose(space);
}

struct Oversized {
  std::string name, cause;
  int status = 2;
};

void check_refused_under_cap(const Workspace& here, const std::vector<Words>& commands,
                             const std::vector<Oversized>& files) {
  // Each thread reserves address space of its own, which on a large machine would use up the cap.
  const Setting threads("OMP_NUM_THREADS", "2");
  const Words before = here.files();
  for (Words command : commands) {
    command.front() = locate(command.front());
    for (const Oversized& file : files) {
      const Outcome outcome = here.run(with(with({"timeout", "60", "prlimit", "--as=2147483648"}, command),
                                            {file.name, "--device", "cpu"}));
      CAPTURE(command, file.name, outcome.err);
      CHECK(outcome.status == file.status);
      CHECK_THAT(outcome.err, ContainsSubstring(file.name) && ContainsSubstring(file.cause));
      CHECK(std::ranges::count(outcome.err, '\n') == 1);
    }
  }
  CHECK(here.files() == before);
}

const std::vector<Words> array_readers{{"array_sort"},
                                       {"poisson_solve"},
                                       {"wavelet_transform"},
                                       {"heat_flow", "--time", "1"},
                                       {"kmeans_fit", "-k", "2"},
                                       {"gmm_fit", "-k", "2"},
                                       {"bayes_classify", "--label", "1"},
                                       {"train_digits", "--label", "1"},
                                       {"boids_flock", "--steps", "1", "--box", "9,9", "--start"},
                                       {"lbfgs_minimize", "--function", "sphere", "--start"},
                                       {"bee_colony", "--function", "sphere", "--bounds"}};
const std::vector<Words> matrix_readers{{"sparse_multiply"}, {"cg_solve"}, {"graph_bfs"}};
const std::string coordinate_banner = "%%MatrixMarket matrix coordinate real general\n";

TEST_CASE("every app that reads text refuses a gzip bomb before it has unpacked it", "[large]") {
  if (!has_program("prlimit")) return;
  const Workspace here;
  here.write("bomb.gz", gzip_bomb("", "1 2\n", 4000));
  std::vector<Words> readers{{"game_of_life", "--generations", "1"},
                             {"ray_trace"},
                             {"monte_carlo", "integrate", "--bounds", "0:1,0:1", "--objective"}};
  for (const auto& more : {array_readers, matrix_readers})
    readers.insert(readers.end(), more.begin(), more.end());
  check_refused_under_cap(here, readers, {{"bomb.gz", grows_too_far}});

  here.write("bomb.hdr", contents_of(here / "bomb.gz"));
  check_refused_under_cap(here, {{"mri_recon"}}, {{"bomb.hdr", grows_too_far}});
  // The last four bytes are the size.
  here.write("claim.gz", contents_of(here / "bomb.gz") + little_endian({0xb0000000}));
  check_refused_under_cap(here, {{"array_sort"}}, {{"claim.gz", "its text would take 2.8 GiB"}});
}

TEST_CASE("every app that reads arrays refuses one that is claimed or packed beyond its memory", "[large]") {
  if (!has_program("prlimit")) return;
  const Workspace here;
  here.write("claim.npy", npy("<f8", "(100000, 100000)", ""));
  here.write("floats.npy.gz", gzip_bomb(npy("<f4", "(16384, 8192)", ""), "\0"s, 512));
  here.write("bytes.npy.gz", gzip_bomb(npy("|u1", "(32768, 32768)", ""), "\0"s, 1024));
  here.write("zeros.mtx", coordinate_banner + "12000 12000 1\n1 1 1\n");
  here.write("claim.mtx", "%%MatrixMarket matrix array real general\n40000 40000\n1\n");
  H5File(here / "claim.h5").hollow("array", {100000, 100000}, true);
  write_hdf5_bomb(here / "bomb.h5");
  check_refused_under_cap(here, array_readers,
                          {{"claim.npy", "is cut off"},
                           {"floats.npy.gz", grows_too_far},
                           {"bytes.npy.gz", "would take 8.0 GiB"},
                           {"zeros.mtx", grows_too_far},
                           {"claim.mtx", "too few entries"},
                           {"claim.h5", "but the file holds 4 B"},
                           {"bomb.h5", grows_too_far}});
}

TEST_CASE("matrices, pictures, scans and patterns that are claimed beyond memory are refused", "[large]") {
  if (!has_program("prlimit")) return;
  const Workspace here;
  here.write("rows.mtx", coordinate_banner + "99000000 99000000 1\n1 1 1\n");
  here.write("entries.mtx", coordinate_banner + "9 9 2000000000\n1 1 1\n");
  check_refused_under_cap(here, matrix_readers,
                          {{"rows.mtx", grows_too_far}, {"entries.mtx", "too few entries"}});

  here.write("claim.png", grey_png(50000, 1));
  here.write("bomb.png", grey_png(11000, 120));
  check_refused_under_cap(here, {{"wavelet_transform"}},
                          {{"claim.png", "can hold"}, {"bomb.png", grows_too_far}});

  here.write("claim.hdr", "# Dimensions\n100000 100000 1 2\n");
  here.write("claim.cfl", std::string(64, '\0'));
  here.write("bomb.npy.gz", gzip_bomb(npy("<c8", "(8, 4096, 4096)", ""), "\0"s, 1024));
  H5File(here / "claim.h5").hollow("kspace", {8, 1000, 1000, 100}, true);
  std::vector<Oversized> scans{
      {"claim.cfl", "is cut off"}, {"bomb.npy.gz", grows_too_far}, {"claim.h5", "but the file holds 4 B"}};
  here.write("bomb.mat", matlab_bomb());
  if (GRIDKEEL_HAS_MATIO) scans.push_back({"bomb.mat", grows_too_far});
  check_refused_under_cap(here, {{"mri_recon"}}, scans);

  here.write("runs.rle", "x = 3, y = 3\n" + repeated("1000000000o$", 8) + "!\n");
  here.write("torus.rle", "x = 3, y = 1, rule = B3/S23:T1000000,1000000\n3o!\n");
  check_refused_under_cap(
      here, {{"game_of_life", "--generations", "1"}},
      {{"runs.rle", "the pattern would take", 3}, {"torus.rle", "the plane would take", 3}});
}

TEST_CASE("a field of zeros, which packs as well as a bomb does, is read under the cap", "[large]") {
  if (!has_program("prlimit")) return;
  const Workspace here;
  const Setting threads("OMP_NUM_THREADS", "2");
  here.write("zeros.csv.gz", gzip_bomb("", repeated("0,", 2047) + "0\n", 8));
  const Outcome outcome = here.succeed({"prlimit", "--as=2147483648", locate("array_sort"), "zeros.csv.gz",
                                        "--scan", "--device", "cpu", "--json"});
  CHECK(outcome.json()["count"] == 2048 * 2048);
}

}  // namespace
}  // namespace gridkeel::testing

// What every text reader shares: gzip, tar, encodings and line ends.

#include <cstdio>

#include "gridkeel/io/array.hpp"
#include "gridkeel/io/matrix.hpp"
#include "text_checks.hpp"

namespace gridkeel::testing {
namespace {

using namespace std::string_literals;

const std::string matrix = "%%MatrixMarket matrix array real general\n2 1\n1.5\n-2\n";

void check_matrix(const std::string& bytes) {
  CHECK(to_vector(io::read_matrix_market(TextFile(bytes).path).values) == Reals{1.5, -2});
}

void check_bad(const std::string& bytes, const std::string& cause) {
  const TextFile file(bytes);
  check_refused(file.path, cause, io::read_matrix_market);
  check_refused(file.path, cause, io::read_graph);
  check_refused(file.path, cause, io::read_array);
}

std::string tar_member(const std::string& name, const std::string& content) {
  std::string header(512, '\0');
  header.replace(0, name.size(), name);
  std::snprintf(&header[124], 12, "%011o", static_cast<unsigned>(content.size()));
  header[156] = '0';
  header.replace(257, 5, "ustar");
  return header + content + std::string((512 - content.size() % 512) % 512, '\0');
}

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xff);
    bytes += static_cast<char>(big_endian ? unit & 0xff : unit >> 8);
  }
  return bytes;
}

TEST_CASE("gzip is told by content, in any number of members") {
  check_matrix(gzipped(matrix));
  check_matrix(gzipped(matrix.substr(0, 47)) + gzipped("") + gzipped(matrix.substr(47)));
  check_matrix(gzipped(matrix) + std::string(100, '\0'));
  check_matrix(gzipped(matrix + std::string(1 << 20, '\n')));
  CHECK(io::read_matrix_market(TextFile(matrix, "plain.mtx.gz").path).size() == 2);
}

TEST_CASE("gzip that is cut off anywhere, or damaged, is refused") {
  std::string packed = gzipped(matrix);
  for (std::size_t length = 2; length < packed.size(); ++length)
    check_bad(packed.substr(0, length), "is cut off");
  check_bad(packed + packed.substr(0, 20), "is cut off");
  check_bad(packed + "more text", "is damaged");
  packed[packed.size() - 6] ^= 1;
  check_bad(packed, "is damaged (incorrect data check)");
}

TEST_CASE("the matrix of a SuiteSparse archive is read") {
  const std::string end(1024, '\0');
  const std::string other = tar_member("bus/bus_b.mtx", "other") + tar_member("bus/._bus.mtx", "hidden");
  check_matrix(gzipped(other + tar_member("bus/bus.mtx", matrix) + end));
  check_matrix(tar_member("README", "text") + tar_member("a.mtx", matrix) + end);
  check_bad(other + tar_member("bus/bus_x.mtx", matrix) + end,
            "is a tar archive with 2 .mtx files; unpack it");
  check_bad(tar_member("bus/bus.rb", "text") + end, "is a tar archive with 0 .mtx files");
  check_bad(tar_member("a.mtx", matrix).substr(0, 520), "the tar archive is cut off");
}

TEST_CASE("byte-order marks, UTF-16 and every line end are read") {
  check_matrix("\xef\xbb\xbf" + matrix);
  check_matrix(matrix + "\x1a");
  check_matrix("%%MatrixMarket matrix array real general\r2 1\r\r\n1.5\r-2\r");
  check_refused(TextFile("1\r\r2\rx\r").path, "line 4", io::read_array);
  const bool big_endian = GENERATE(false, true);
  check_matrix(utf16({matrix.begin(), matrix.end()}, big_endian));
  const io::Array table =
      io::read_array(TextFile(utf16(u"\ufeff\u00b5\t\u20ac\U0001d465\r\n1\t2\r\n", big_endian)).path);
  CHECK(table.column_names == std::vector<std::string>{"\u00b5", "\u20ac\U0001d465"});
  CHECK(to_vector(table.values) == Reals{1, 2});
}

TEST_CASE("a file that is not text is refused by its kind") {
  check_bad("", "the file is empty");
  check_bad(gzipped(""), "the file is empty");
  check_bad("\xff\xfe\x31", "the UTF-16 text is cut off");
  check_bad("\x7f\x45LF\x02\x01\x01\0\0"s, "is a binary file");
  check_bad("PK\x03\x04 and so on", "is a zip archive");
  check_bad("BZh91AY&SY", "is packed with bzip2");
  check_bad("MATLAB 5.0 MAT-file, Platform", "is a MATLAB file");
  check_refused(TextFile(npy("<f8", "(0,)", "")).path, "is a NumPy array, not text", io::read_matrix_market);
  const TemporaryFolder folder;
  check_refused(folder / "absent", "cannot be opened", io::read_graph);
  check_refused(folder.path(), "is a folder", io::read_array);
}

}  // namespace
}  // namespace gridkeel::testing

#include "gridkeel/io/array.hpp"

#include <functional>
#include <numeric>

#include "text_checks.hpp"

namespace gridkeel::testing {
namespace {

using Names = std::vector<std::string>;
using Shape = std::vector<Index>;

io::Array random_array(const Shape& shape, bool is_complex, std::mt19937_64& random) {
  const Index count =
      std::accumulate(shape.begin(), shape.end(), Index{is_complex ? 2 : 1}, std::multiplies());
  return {.shape = shape, .values = awkward_reals(count, random), .is_complex = is_complex};
}

io::Array round_trip(const io::Array& array, const std::string& extension) {
  const TemporaryFolder folder;
  io::write_array(folder / ("a" + extension), array);
  return io::read_array(folder / ("a" + extension));
}

void check_same(const io::Array& actual, const io::Array& expected) {
  CHECK(actual.shape == expected.shape);
  CHECK(actual.is_complex == expected.is_complex);
  CHECK(actual.column_names == expected.column_names);
  CHECK((bits(actual.values) == bits(expected.values)));
}

std::string written(const io::Array& array, const std::string& extension) {
  const TemporaryFolder folder;
  io::write_array(folder / ("a" + extension), array);
  return read_bytes(folder / ("a" + extension));
}

TEST_CASE("arrays of any shape come back from binary files with the same bits") {
  const std::string extension = GENERATE(".npy", ".h5", ".HDF5");
  std::mt19937_64 random(1);
  for (const Shape& shape :
       std::vector<Shape>{{}, {0}, {3, 0}, {1}, {5}, {2, 3, 4}, {300, 200}, Shape(32, 1)}) {
    CAPTURE(extension, shape);
    for (const bool is_complex : {false, true}) {
      const io::Array array = random_array(shape, is_complex, random);
      check_same(round_trip(array, extension), array);
    }
  }
}

TEST_CASE("arrays come back from text files with the same bits, and with two axes") {
  const std::string extension = GENERATE(".csv", ".tsv", ".txt", ".mtx");
  for (int seed = 0; seed < 200; ++seed) {
    CAPTURE(extension, seed);
    std::mt19937_64 random(seed);
    const Shape shape{1 + seed % 4, 1 + seed / 4 % 3};
    const io::Array array = random_array(shape, seed % 5 == 0, random);
    check_same(round_trip(array, extension), array);
  }
  check_same(round_trip({{2}, Reals{1, 2}}, extension), {{2, 1}, Reals{1, 2}});
}

TEST_CASE("a text file of over a million values, or of one long row, is written in order") {
  const Shape shape = GENERATE(Shape{349526, 3}, Shape{1, 100000});
  Reals values(shape[0] * shape[1]);
  std::iota(values.begin(), values.end(), 0.0);
  check_same(round_trip({shape, values}, ".csv"), {shape, values});
}

TEST_CASE("each format is written as other programs expect it") {
  const io::Array table{{2, 2}, Reals{0.1, -2, 1e300, -0.0}, false, {"a \"b\"", "=1+1"}};
  CHECK(written(table, ".csv") == "\"a \"\"b\"\"\",\"'=1+1\"\n0.1,-2\n1e+300,-0.0\n");
  CHECK(written({{1, 2}, Reals{1, 2, 3, -4}, true}, ".tsv") == "(1+2j)\t(3-4j)\n");
  CHECK(written({{1, 2}, Reals{1, 2}}, ".txt") == "1 2\n");
  CHECK(written({{1}, Reals{1}, false, {""}}, ".csv") == "1\n");
  CHECK(written(table, ".mtx") == "%%MatrixMarket matrix array real general\n2 2\n0.1\n1e+300\n-2\n-0.0\n");
  CHECK(written({{2}, Reals{1, 2}}, ".npy") == npy("<f8", "(2, )", bytes_of(Reals{1, 2})));
  const TemporaryFolder folder;
  io::write_array(folder / "a.h5", {{1, 2}, Reals{1, 2, 3, 4}, true}, {"solver", "{}"});
  CHECK(describe_dataset(folder / "a.h5", "array") == "{r: f8, i: f8} 1x2");
  CHECK(read_texts(folder / "a.h5", "/", "program") == Names{"solver"});
  CHECK(read_texts(folder / "a.h5", "/", "options") == Names{"{}"});
}

TEST_CASE("no column name can start a formula") {
  for (const std::string name : {"=A1", "+1", "-x", "@sum", "\t=1", " =1"}) {
    CHECK(written({{1}, Reals{1}, false, {name}}, ".csv") == "\"'" + name + "\"\n1\n");
  }
}

TEST_CASE("column names come back unchanged") {
  const std::string extension = GENERATE(".csv", ".tsv", ".txt", ".h5");
  const Names names{"x",   "",     " padded ", "a,b;c\td", "say \"so\"", "two\nlines",  "=1+1",
                    "'=1", "'tis", "-1",       "2020",     "1,5",        "nan",         "NA",
                    "#",   "# 1",  "%",        "[kg]",     "sep=;",      "\u00b5\u20ac"};
  for (const std::string& first : names) {
    CAPTURE(extension, first);
    const io::Array column{{2, 1}, Reals{1, 2}, false, {first}};
    if (!first.empty()) check_same(round_trip(column, extension), column);
    for (const std::string& second : names) {
      if (first.empty() && second.empty()) continue;
      CAPTURE(second);
      const io::Array row{{1, 2}, Reals{1, 2}, false, {first, second}};
      check_same(round_trip(row, extension), row);
    }
  }
  const io::Array wide{{1, 10000}, Reals(10000, 1), false, Names(10000, "gene")};
  check_same(round_trip(wide, extension), wide);
}

TEST_CASE("an array file of version 1 opens whole, and a later version is refused") {
  check_same(io::read_array(project_file("tests/io/fixtures/array_v1.h5")),
             {{2, 2}, Reals{1, -1, 0.5, 0, -3, 2, 1e-3, 4}, true, {"x", "\u00b5 y"}});
  const TemporaryFolder folder;
  H5File(folder / "a.h5").reals("array", {1}, {1}).numbers("format_version", {2});
  check_refused(folder / "a.h5",
                "format_version is 2, and this release of gridkeel reads version 1; use a later",
                io::read_array);
}

TEST_CASE("arrays of other programs are read from NumPy and HDF5 files") {
  const std::string integers = npy("<i2", "(2, 2)", bytes_of(std::vector<std::int16_t>{1, 2, 3, -4}), true);
  check_same(io::read_array(TextFile(integers).path), {{2, 2}, Reals{1, 3, 2, -4}});
  check_same(io::read_array(TextFile(gzipped(npy("<c8", "(1,)", bytes_of(ramp(1))))).path),
             {{1}, Reals{1, -1}, true});
  const TemporaryFolder folder;
  const std::string path = folder / "a.h5";
  H5File(path).reals("b", {2}, {1, 2}).numbers("format_version", {7});
  check_same(io::read_array(path), {{2}, Reals{1, 2}});
  H5File(path).reals("b", {2}, {1, 2}).complexes("c", {1}, ramp(1));
  check_same(io::read_array(path + ":/c"), {{1}, Reals{1, -1}, true});
  check_refused(path, "name the dataset as FILE:/DATASET; the file holds /b, /c", io::read_array);
  const auto read_dataset = [](const Path& file) { io::read_array(file.string() + ":/d"); };
  check_refused(path, "there is no dataset /d", read_dataset);
  check_refused(TextFile("1\n").path, "is not an HDF5 file, so it has no dataset /d", read_dataset);
  check_same(io::read_array(TextFile("1\n", "12:30.csv").path), {{1, 1}, Reals{1}});
}

TEST_CASE("an array that does not fit its format is refused, and nothing is written") {
  const TemporaryFolder folder;
  const auto check = [&](const std::string& name, const io::Array& array, const std::string& cause) {
    check_refused(folder / name, cause, [&](const Path& path) { io::write_array(path, array); });
  };
  CHECK(io::can_write_array("a.CSV"));
  CHECK(!io::can_write_array("a.csv.gz"));
  check("a.xlsx", {{1}, Reals{1}}, "the name must end in .npy");
  check("a.npy", {{2}, Reals{1, 2}, true}, "the array has 2 values, but its complex shape [2] needs 4");
  check("a.npy", {{-1}, {}}, "impossible shape");
  check("a.h5", {Shape(33, 1), Reals{1}}, "the array has 33 axes");
  check("a.csv", {{1, 2}, Reals{1, 2}, false, {"x"}}, "the array has 1 column name, but the shape [1, 2]");
  check("a.csv", {{1}, Reals{1}, false, {std::string(1, '\0')}}, "the column name '?' is not text");
  check("a.csv", {{0, 2}, {}}, "a table cannot hold the empty shape [0, 2]");
  check("a.mtx", {{1, 1, 1}, Reals{1}}, "a .mtx file holds one or two axes");
  CHECK_THROWS_AS(io::write_array(folder / "no/a.npy", {{1}, Reals{1}}), io::WriteError);
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace gridkeel::testing

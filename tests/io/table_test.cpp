#include "gridkeel/io/table.hpp"
#include "gridkeel/io/array.hpp"
#include "text_checks.hpp"

namespace gridkeel::testing {
namespace {

using Names = std::vector<std::string>;

void check_table(const std::string& text, Index columns, const Reals& values, const Names& names = {}) {
  CAPTURE(text);
  const io::Array table = io::read_array(TextFile(text).path);
  CHECK(table.shape == std::vector<Index>{std::ssize(values) / columns, columns});
  CHECK(to_vector(table.values) == values);
  CHECK(table.column_names == names);
  CHECK(!table.is_complex);

  // The reader that takes text columns must see the same.
  const io::Table mixed(TextFile(text).path);
  REQUIRE(std::ssize(mixed.columns()) == columns);
  io::TableSelection all{.drop_incomplete = true};  // To a Table, an empty row is a missing one.
  for (Index column = 0; column < columns; ++column) {
    CHECK(mixed.columns()[column].name == (names.empty() ? "" : names[column]));
    all.numbers.push_back(column);
  }
  CHECK(to_vector(std::get<HostArray<double>>(mixed.read(all).numbers)) == values);
}

void check_bad(const std::string& text, const std::string& cause) {
  CAPTURE(text);
  check_refused(TextFile(text).path, cause, io::read_array);
}

TEST_CASE("a table's separator and decimal mark are found") {
  for (const std::string& text :
       Names{"1.5,2\n-3,4e2\n", "1.5, 2\r\n-3,\t400", "1.5;2\n-3;400\n", "1,5;2\n-3;4,0E+02\n",
             "1.5\t2\n-3\t400\n", "1,5\t2\n-3\t400\n", "  1.5   2 \n -3 \t 400\n", "1,5 2\n-3 400,0\n",
             "1.5\t\t2\n-3\t\t400\n", "\"1.5\",\"2\"\n\"\",\"\"\n\"-3\",\" 400\"\n",
             "\"1,5\",\"2,0\"\n-3,400\n", "1.5,2,\n-3,400,,\n", ",1.5,,2\n,-3,,400\n",
             "# x y\n1.5 2 # first\n\n% more\n-3 400\n", "\n,\n1.5,2\n,\n-3,400\n\n",
             "sep=|\n1.5|2\n-3|400\n", "+1.5 2.\n\u22123 4D2\n", gzipped("1.5,2\n-3,400\n")}) {
    check_table(text, 2, {1.5, 2, -3, 400});
  }
}

TEST_CASE("a table may be one cell, one row or one column") {
  check_table("7", 1, {7});
  check_table("1 2 3\n", 3, {1, 2, 3});
  check_table("1\n\n2\n", 1, {1, 2});
  check_table("run 1\n5\n", 1, {5}, {"run 1"});
  check_table("Price, USD\n5\n6\n", 1, {5, 6}, {"Price, USD"});
}

TEST_CASE("a header gives names, and a title above it is passed over") {
  for (const std::string text :
       {"x,y z\n1,2\n", "x ; y z\n1;2\n", "x\ty z\n1\t2\n", "x \"y z\"\n1 2\n",
        "Run 3, of 2024; final\n\nx,y z\n1,2\n", "Title;;\nSamples:;1\n;;\nx;y z;\n1;2;\n",
        "2024 results\nx,y z\n1,2\n", "x,y z\n[s],[kg]\n1,2\n", "x,y z\n-,kg\n1,2\n",
        "\"x\",\"y z\"\n\"1\",\"2\"\n"}) {
    check_table(text, 2, {1, 2}, {"x", "y z"});
  }
  check_table("The title here\n1 2\n", 2, {1, 2});
  check_table("Title,\n1,2\n", 2, {1, 2});
  check_table("x,y\n\"1\",\"2\"\n3,4\n", 2, {1, 2, 3, 4}, {"x", "y"});
  check_table(",a\n0,5\n", 2, {0, 5}, {"", "a"});
  check_table("\"2020\",\"2021\"\n1,2\n", 2, {1, 2}, {"2020", "2021"});
  check_table("\"a,\"\"b\"\"\nc\",5\" disk,d\n1,2,3\n", 3, {1, 2, 3}, {"a,\"b\"\nc", "5\" disk", "d"});
  check_table("\xb5m,\u00b5m\n1,2\n", 2, {1, 2}, {"\u00b5m", "\u00b5m"});
}

TEST_CASE("one complex cell makes a table complex") {
  const io::Array table =
      io::read_array(TextFile(" (1e+00+2e-01j)  (3+-4j)\n5 -6j\n7-8i (-inf+infj)\n").path);
  CHECK(table.is_complex);
  CHECK(table.shape == std::vector<Index>{3, 2});
  CHECK(to_vector(table.values) == Reals{1, 0.2, 3, -4, 5, 0, 0, -6, 7, -8, -INFINITY, INFINITY});
  check_table("i,j\n1,2\n", 2, {1, 2}, {"i", "j"});
}

TEST_CASE("a comma that may be a separator or a decimal mark is refused, unless the file settles it") {
  check_table("1,5\n2,25\n", 2, {1, 5, 2, 25});
  check_table("sep=;\n1,5\n2,05\n", 1, {1.5, 2.05});
  check_table("sep=,\n1,5\n2,05\n", 2, {1, 5, 2, 5});
  check_table("\"1,5\"\n2\n", 1, {1.5, 2});
  check_table("1,5;\n2;\n", 1, {1.5, 2});
  check_bad("1,5\n2,05\n",
            "line 2: '2,05' may be two numbers, or one with a decimal comma; make the first line");
  check_bad("-0,5\n2,5\n", "line 1: '-0,5' may be two numbers");
  check_bad("mass\n1,5\n2,5\n", "line 2: '1,5' may be two numbers");
  check_bad("1,5\n2\n3\n4\n", "line 1: '1,5' may be two numbers");
  check_bad("a,b\n1,5,2,5\n", "line 2: the row has 4 cells, but line 1 has 2 names");
  std::string long_column;
  for (int i = 0; i < 500; ++i) long_column += "1\n";
  check_bad(long_column + "1,5\n", "line 501: column 1 has '1,5', which may be two numbers");
}

TEST_CASE("a mark that may separate thousands is refused, unless the file settles it") {
  check_table("1,234;5\n", 2, {1.234, 5});
  check_table("1.234\t5\n", 2, {1.234, 5});
  check_table("1\t4.000\n2\t5.000\n", 2, {1, 4, 2, 5});
  check_table("1,234\t0,567\n", 2, {1.234, 0.567});
  check_table("1.234;5.6\n", 2, {1.234, 5.6});
  check_bad("7\t8\n1,234\t5\n", "line 2: '1,234' may have decimals or a thousands separator; write '1,2340'");
  check_bad("\"1,234\",5\n", "line 1: '1,234' may have decimals");
  check_bad("1.234;5\n", "line 1: '1.234' may have decimals");
  check_bad("1\t2\n4.000\t5\n", "line 2: '4.000' may have decimals");
  check_bad("1,5;2\n1.234;5\n", "line 2: '1.234' and '1,5' on line 1 mix points and commas");
  check_bad("1;2\n1.234,5;6\n", "line 2: column 1 has '1.234,5', which is not a plain number");
  check_bad("1 234\t5 678\n", "line 1: '1 234' between tabs may be one number or several");
}

TEST_CASE("a faulty row is refused by its line, and never taken for a header or a comment") {
  check_bad("a,b\n1,2\n3,x\n", "line 3: column 2 (b) has 'x', which is not a number");
  check_bad("\"a\nb\",c\n1,2\n3,x\n", "line 4: column 2 (c) has 'x'");
  check_bad("1,x\n3,4\n", "line 1: column 2 has 'x', which is not a number; put # before");
  check_bad("1.5x\n2\n", "line 1: column 1 has '1.5x'");
  check_bad("\uff11\n2\n", "line 1: column 1 has");
  check_bad("NA,NA\n3,4\n", "line 1: column 1 has 'NA'; write nan for a missing value");
  check_bad("\"NA\"\n\"3\"\n", "line 1: column 1 has 'NA'");
  check_bad("x,kind\nNA,cat\n3,dog\n", "line 2: column 1 (x) has 'NA'");
  check_bad("1,2\n#N/A,4\n", "line 2: column 1 has '#N/A'");
  check_bad("#DIV/0!\n2\n", "line 1: column 1 has '#DIV/0!'");
  check_bad("1\n\"\"\n2\n", "line 2: column 1 is empty");
  check_bad("x\n\"\"\n2\n", "line 2: column 1 (x) is empty");
  check_bad("\"\"\n2\n", "line 1: the row is empty");
  check_bad("1\t2\t3\n4\t\t6\n", "line 2: column 2 is empty; write nan");
  check_bad("1,,3\n4,5,6\n", "line 2: column 2 has '5', but is empty on line 1");
  check_bad("1,2,3\n4,5\n", "line 2: the row has 2 cells, but line 1 has 3");
  check_bad("1;2\n3\n", "line 2: the row has 1 cell, but line 1 has 2");
  check_bad("1 2\n3 4 5\n", "line 2: the row has 3 cells, but line 1 has 2");
  check_bad("1,2\n3,\"4\n5,6\n", "line 2: column 2 has '\"4'");
  check_bad("1,2\n3,1e999\n", "line 2: column 2 has '1e999', which is too large for a double");
  check_bad("a,b\n", "line 1: 'a,b' is not a row of numbers");
  check_bad("# a\n\n", "the file has only comments and empty lines");
}

TEST_CASE("a long table with quotes keeps its order and its line numbers") {
  constexpr int rows = 100000;
  std::string text = "a,b\n";
  Reals expected;
  for (int i = 0; i < rows; ++i) {
    text += "\"" + std::to_string(i) + "\",-1\n\n";
    expected.insert(expected.end(), {static_cast<double>(i), -1});
  }
  CHECK((to_vector(io::read_array(TextFile(text).path).values) == expected));
  const io::Array complex = io::read_array(TextFile(text + "1,2j\n").path);
  CHECK(to_vector(complex.values.slice(4 * rows - 4, 8)) == Reals{rows - 1, 0, -1, 0, 1, 0, 0, 2});
  check_refused(TextFile(text + "1,\"2\n3\"\n").path, "line 200002: column 2 (b) has '2?3'", io::read_array);
  check_refused(TextFile("a,größe\n1,2\n3,é\n").path, "column 2 (größe) has 'é'", io::read_array);
  check_refused(TextFile("a,b\n1,2\n3,x\u009b\n").path, "has 'x\?\?'", io::read_array);
}

TEST_CASE("the public tables are read, up to their labels") {
  const auto folder = public_data("tables");
  if (!folder) return;
  const io::Array digits = io::read_array(*folder / "digits.csv");
  CHECK(digits.shape == std::vector<Index>{1797, 65});
  CHECK(digits.column_names.front() == "p0");
  CHECK(digits.values[3] == 13);
  check_refused(*folder / "iris.csv", "line 2: column 5 (species) has 'setosa'", io::read_array);
}

}  // namespace
}  // namespace gridkeel::testing

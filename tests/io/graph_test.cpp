#include <limits>
#include <set>

#include "gridkeel/io/matrix.hpp"
#include "text_checks.hpp"

namespace gridkeel::testing {
namespace {

using Ids = std::vector<std::int64_t>;

io::GraphFile read(const std::string& text) { return io::read_graph(TextFile(text).path); }

/// Each edge's source and target, as the file calls them.
Ids ends(const io::GraphFile& graph) {
  CHECK(graph.edges.rows == graph.ids.size());
  CHECK(graph.edges.columns == graph.ids.size());
  CHECK((graph.edges.values.empty() && !graph.edges.is_complex()));
  Ids ids;
  for (Index i = 0; i < graph.edges.size(); ++i) {
    ids.push_back(graph.ids[graph.edges.row_indices[i]]);
    ids.push_back(graph.ids[graph.edges.column_indices[i]]);
  }
  return ids;
}

void check_bad(const std::string& text, const std::string& cause) {
  check_refused(TextFile(text).path, cause, io::read_graph);
}

TEST_CASE("edge lists are read as programs and people write them") {
  const std::string text =
      GENERATE(as<std::string>(), "10 3\n3 0", gzipped("10 3\n3 0\n"),
               "# Directed graph\n# FromNodeId\tToNodeId\n10\t3\r\n3\t0\r\n",
               "% asym posweighted\n% 2 3 3\n10 3 1 999\n3 0 2 999\n", "% MatrixMarket export\n10 3\n3 0\n",
               "  10   3  \n\n# between\n3 \t 0 # why\n", "10,3\n,,\n3 , 0 # why\n", "10;3;0,5\n3;0;1,5\n",
               "10 3 {'a': 1, 'b': 2}\n3 0 {}\n", "10 3\n3 0 2\n", "10\t3\n3\t\t0\n", "10\t3\t1\n3\t0\t\t\n",
               "\"10\",\"3\"\n\"3\",\"0\"\n", "1.000000000000000000e+01 3.0\n+3 0.0\n",
               "source,target\n10,3\n3,0\n", "first node;second node\n10;3\n3;0\n",
               "Roads of 2020\nMade by,me\n\nSource,Target,Type\n10,3,Directed\n3,0,Directed\n",
               "My small graph\nu v\n10 3\n3 0\n", "label,to,from\na road,3,10\n,0,3\n",
               "time\tsource_id\ttarget_id\n1 May\t10\t3\n2 May\t3\t0\n", ",u,v\n0,10,3\n1,3,0\n");
  CAPTURE(text);
  const io::GraphFile graph = read(text);
  CHECK(to_vector(graph.ids) == Ids{0, 3, 10});
  CHECK(ends(graph) == Ids{10, 3, 3, 0});
}

TEST_CASE("loops and repeated edges stay, and ids span 64 bits") {
  CHECK(ends(read("5 5")) == Ids{5, 5});
  CHECK(ends(read("1 2\n1 2\n2 1\n")) == Ids{1, 2, 1, 2, 2, 1});
  constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
  CHECK(to_vector(read("9223372036854775807 -9223372036854775808\n").ids) == Ids{-highest - 1, highest});
  CHECK(to_vector(read("9223372036854775807 9223372036854775806\n").ids) == Ids{highest - 1, highest});
}

TEST_CASE("vertices are numbered in the order of their ids, however these are spread") {
  const int edges = GENERATE(1, 33, 140000);
  const std::int64_t step = GENERATE(as<std::int64_t>(), 1, 63, 1000003, std::int64_t{1} << 40);
  std::mt19937_64 random(edges);
  Ids listed;
  std::string text;
  for (int i = 0; i < 2 * edges; ++i) {
    listed.push_back((static_cast<std::int64_t>(random() % edges) - 20) * step);
    text += std::to_string(listed.back()) + (i % 2 == 0 ? " " : "\n");
  }
  const io::GraphFile graph = read(text);
  CHECK((to_vector(graph.ids) == to_vector(std::set(listed.begin(), listed.end()))));
  CHECK((ends(graph) == listed));
}

TEST_CASE("a square Matrix Market file is a graph of the vertices 1 to n") {
  const io::GraphFile graph = read("%%MatrixMarket matrix coordinate complex hermitian\n4 4 1\n3 1 0 0\n");
  CHECK(to_vector(graph.ids) == Ids{1, 2, 3, 4});
  CHECK(ends(graph) == Ids{3, 1, 1, 3});
  CHECK(ends(read("%MatrixMarket matrix array real general\n2 2\n0\n0\n0.5\n0\n")) == Ids{1, 2});
  CHECK(read("%%MatrixMarket matrix coordinate pattern general\n0 0 0\n").ids.empty());
  check_bad("%%MatrixMarket matrix coordinate pattern general\n2 3 0\n",
            "line 2: the matrix is 2 x 3, and a graph");
}

TEST_CASE("what is no edge is refused by its line") {
  check_bad("alice bob\nbob carol\n",
            "line 1: the source 'alice' is not a whole number; number the vertices");
  check_bad("source,target\nalice,bob\n", "line 2: the source 'alice'");
  check_bad("a b\nb c\n1 2\n", "line 1: the source 'a'");
  check_bad("1 b\n1 2\n", "line 1: the target 'b'");
  check_bad("1 2\n\n3\n", "line 3: the target is missing");
  check_bad("1,2\n3,,4\n", "line 2: the target is missing");
  check_bad("1\t2\t9\n3\t\t9\n", "line 2: the target is missing");
  check_bad("1\t2\t9\n\t4\t9\n", "line 2: the source is missing");
  check_bad("1 2\n#N/A 4\n", "line 2: the source");
  check_bad("1 2.5\n", "line 1: the target '2.5' is not a whole number");
  check_bad("1 2x\n", "line 1: the target '2x' is not a whole number");
  check_bad("1,234;5,678\n", "line 1: the target '234;5' is not a whole number");
  check_bad("1;3.000\n", "line 1: the target '3.000' has decimals or a thousands separator");
  check_bad("1 9223372036854775808\n", "does not fit a signed 64-bit integer");
  check_bad("1 1.23457e+11\n", "may have been rounded");
  check_bad("# nothing\nsource target\n", "line 2: the file ends without an edge");
  check_bad("1 2 3 4\n2 3\n3 4 1\n", "line 3: the lines differ in length, as an adjacency list's do");
  check_bad("% bip unweighted\n1 1\n", "line 1: the graph is bipartite");
}

}  // namespace
}  // namespace gridkeel::testing

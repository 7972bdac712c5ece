#include <algorithm>

#include "gridkeel/sparse/generators.hpp"
#include "gridkeel/sparse/graph.hpp"
#include "problems.hpp"

namespace gridkeel::testing {
namespace {

using sparse::Direction;
using sparse::Graph;
using Ints = std::vector<std::int32_t>;
using Sizes = std::vector<Index>;

constexpr Direction directions[] = {Direction::automatic, Direction::top_down, Direction::bottom_up};

sparse::Triplets edges_of(Index vertices, const Ints& from, const Ints& to) {
  return {vertices, vertices, from, to};
}

void check_against_reference(const Device& device, const sparse::Triplets& edges, const Sizes& sources,
                             bool may_force_bottom_up = true) {
  const auto exact = reference::to_sparse(edges);
  for (const bool undirected : {false, true}) {
    const Graph graph(device, edges, {.undirected = undirected});
    for (const Index source : sources) {
      const auto expected = reference::breadth_first_search(exact, source, undirected);
      Sizes sizes(*std::max_element(expected.levels.begin(), expected.levels.end()) + 1);
      for (const Index level : expected.levels) sizes[std::max<Index>(level, 0)] += level >= 0 ? 1 : 0;
      for (const Direction direction : directions) {
        if (direction == Direction::bottom_up && !may_force_bottom_up) continue;
        CAPTURE(edges.rows, undirected, source, static_cast<int>(direction));
        const auto result = sparse::bfs(graph, source, {direction});
        CHECK(std::ranges::equal(download(result.levels), expected.levels));
        CHECK(std::ranges::equal(download(result.parents), expected.parents));
        CHECK(result.level_sizes == sizes);
        CHECK(result.unreached == std::ranges::count(expected.levels, -1));
      }
    }
  }
}

/// Vertex 0 has an edge to each other.
sparse::Triplets star(int vertices) {
  Ints leaves(vertices - 1);
  std::iota(leaves.begin(), leaves.end(), 1);
  return edges_of(vertices, Ints(leaves.size(), 0), leaves);
}

TEST_CASE("small graphs have the distances that one counts by hand") {
  const Device device = GENERATE(all_devices());
  for (const Direction direction : directions) {
    const auto search = [&](const sparse::Triplets& edges, Index source, bool undirected = false) {
      return sparse::bfs(Graph(device, edges, {undirected}), source, {direction});
    };
    const auto winding = search(edges_of(5, {0, 4, 1, 3}, {4, 1, 3, 2}), 0);
    CHECK(download(winding.levels) == Ints{0, 2, 4, 3, 1});
    CHECK(download(winding.parents) == Ints{0, 4, 3, 1, 0});

    const auto path = edges_of(3, {0, 1}, {1, 2});
    CHECK(download(search(path, 0).levels) == Ints{0, 1, 2});
    CHECK(download(search(path, 1).levels) == Ints{-1, 0, 1});
    CHECK(download(search(path, 2, true).levels) == Ints{2, 1, 0});

    const auto isolated = search(edges_of(3, {0, 1}, {1, 0}), 2);
    CHECK(isolated.level_sizes == Sizes{1});
    CHECK(isolated.unreached == 2);
    CHECK(download(search(edges_of(1, {}, {}), 0).parents) == Ints{0});
    CHECK(search(edges_of(2, {0, 0, 0}, {0, 1, 1}), 0).level_sizes == Sizes{1, 1});
    CHECK(search(star(3000), 0).level_sizes == Sizes{1, 2999});
    CHECK(search(star(3000), 17, true).level_sizes == Sizes{1, 1, 2998});
  }
}

TEST_CASE("levels and parents are the reference's, in every direction") {
  const Device device = GENERATE(all_devices());
  const auto power_law = sparse::rmat_matrix(11, 8, {.seed = 1});
  check_against_reference(device, power_law, {power_law.row_indices[0], power_law.column_indices[5]});
  check_against_reference(device, sparse::grid_graph({45, 37}), {0, 800});
  for (const Index degree : {1, 3, 33}) {
    check_against_reference(device, random_matrix(Sizes(1031, degree), 1031, false), {1030});
  }
}

TEST_CASE("graphs that fill the GPU give the reference's levels and parents", "[large]") {
  const Device device = GENERATE(fast_devices());
  const bool on_gpu = device.backend() == Backend::cuda;
  const auto power_law = sparse::rmat_matrix(on_gpu ? 18 : 14, 8, {.seed = 1});
  check_against_reference(device, power_law, {power_law.row_indices[0], power_law.column_indices[9]});
  check_against_reference(device, star(on_gpu ? 4'500'000 : 50'000), {on_gpu ? 0 : 1});
  check_against_reference(device, sparse::grid_graph(GridShape(5000)), {0}, on_gpu);
}

TEST_CASE("1000 searches give the same levels and parents", "[large]") {
  const Device device = GENERATE(fast_devices());
  const auto edges = sparse::rmat_matrix(device.backend() == Backend::cuda ? 15 : 11, 8);
  const Graph graph(device, edges, {.undirected = true});
  const auto first = sparse::bfs(graph, edges.row_indices[0]);
  const Ints levels = download(first.levels);
  const Ints parents = download(first.parents);
  int same = 0;
  for (int repeat = 0; repeat < 1000; ++repeat) {
    const auto again = sparse::bfs(graph, edges.row_indices[0], {directions[repeat % 3]});
    same += download(again.levels) == levels && download(again.parents) == parents ? 1 : 0;
  }
  CHECK(same == 1000);
}

TEST_CASE("a graph takes CSR on the device, and refuses what is no graph or no vertex") {
  const Device device = GENERATE(all_devices());
  const Graph narrow(device, upload(device, Ints{0, 2, 2, 3}), upload(device, Ints{2, 2, 1}));
  const Graph wide(device, upload(device, Sizes{0, 2, 2, 3}), upload(device, Sizes{2, 2, 1}), {true});
  CHECK(download(sparse::bfs(narrow, 0).levels) == Ints{0, 2, 1});
  CHECK(download(sparse::bfs(wide, 1).levels) == Ints{2, 0, 1});
  CHECK(narrow.edges() == 2);
  CHECK(wide.edges() == 4);
  CHECK_THROWS_WITH(sparse::bfs(narrow, 3), ContainsSubstring("source is 3"));
  CHECK_THROWS_WITH(sparse::bfs(Graph(device, edges_of(0, {}, {})), 0), ContainsSubstring("0 vertices"));
  CHECK_THROWS_WITH(Graph(device, triplets_of(2, 3, {})), ContainsSubstring("2 by 3"));
  CHECK_THROWS_WITH(Graph(device, edges_of(2, {0}, {2})), ContainsSubstring("index 2"));
}

}  // namespace
}  // namespace gridkeel::testing

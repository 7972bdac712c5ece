#include <algorithm>
#include <random>
#include <set>

#include "gridkeel/sparse/generators.hpp"
#include "gridkeel/sparse/graph.hpp"
#include "harness.hpp"

namespace gridkeel::bench {
namespace {

using sparse::Triplets;

/// The share of vertices that are wrong in an undirected search. Levels are distances if no edge spans two of
/// them, and each vertex but the source has an edge to a parent in the level before.
double search_error(const Triplets& edges, Index source, const sparse::BfsResult& result) {
  const auto levels = download(result.levels);
  const auto parents = download(result.parents);
  std::vector<bool> joined_to_parent(edges.rows);
  Index wrong = 0;
  for (Index k = 0; k < edges.size(); ++k) {
    const int u = edges.row_indices[k];
    const int v = edges.column_indices[k];
    if ((levels[u] < 0) != (levels[v] < 0) || std::abs(levels[u] - levels[v]) > 1) ++wrong;
    if (levels[u] + 1 == levels[v] && parents[v] == u) joined_to_parent[v] = true;
    if (levels[v] + 1 == levels[u] && parents[u] == v) joined_to_parent[u] = true;
  }
  for (Index v = 0; v < edges.rows; ++v) {
    if (v == source ? levels[v] != 0 : levels[v] >= 0 && !joined_to_parent[v]) ++wrong;
  }
  return static_cast<double>(wrong) / static_cast<double>(edges.rows);
}

/// Distinct edges, in both directions, that the search could not reach.
Index edges_left_out(const Triplets& edges, const std::vector<std::int32_t>& levels) {
  std::set<std::pair<int, int>> left_out;
  for (Index k = 0; k < edges.size(); ++k) {
    const int u = edges.row_indices[k];
    const int v = edges.column_indices[k];
    if (levels[u] < 0) left_out.insert({{u, v}, {v, u}});
  }
  return std::ssize(left_out);
}

// Sources are drawn evenly from the vertices of the giant component.
Measurement measure_kronecker(const Device& device, int scale, Index edges_per_vertex) {
  constexpr std::size_t sources = 16;
  const Triplets edges = sparse::rmat_matrix(scale, edges_per_vertex);
  const sparse::Graph graph(device, edges, {.undirected = true});
  const auto first = sparse::bfs(graph, edges.row_indices[0]);
  const auto levels = download(first.levels);
  const Index traversed = graph.edges() - edges_left_out(edges, levels);
  std::mt19937_64 random(2);
  std::vector<double> times;
  while (times.size() < sources) {
    const auto source = static_cast<Index>(random() % graph.vertices());
    if (levels[source] < 0) continue;
    const auto search = [&] {
      if (sparse::bfs(graph, source).unreached != first.unreached) throw Error("two searches disagree");
    };
    times.push_back(time_ms(device, search, 5));
  }
  return {static_cast<double>(traversed) / median(times) / 1e6,
          "GTEPS",
          search_error(edges, edges.row_indices[0], first),
          {{"ms", median(times)},
           {"slowest_ms", *std::max_element(times.begin(), times.end())},
           {"edges", traversed}}};
}

Measurement measure_grid(const Device& device, const GridShape& shape) {
  const Triplets edges = sparse::grid_graph(shape);
  const sparse::Graph graph(device, edges);
  const auto first = sparse::bfs(graph, 0);
  const double ms = time_ms(device, [&] { sparse::bfs(graph, 0); });
  return {1000 * ms / static_cast<double>(first.level_sizes.size()),
          "us",
          search_error(edges, 0, first),
          {{"ms", ms}}};
}

}  // namespace

std::vector<Workload> bfs_workloads() {
  return {{"bfs.kronecker", 0, [](const Device& on) { return measure_kronecker(on, 21, 48); }},
          {"bfs.kronecker.awkward", 0, [](const Device& on) { return measure_kronecker(on, 22, 7); }},
          {"bfs.deep", 0, [](const Device& on) { return measure_grid(on, {4096, 4096}); }},
          {"bfs.deep.awkward", 0, [](const Device& on) { return measure_grid(on, {217, 181, 93}); }}};
}

}  // namespace gridkeel::bench

#include <fmt/core.h>

#include <algorithm>

#include "gridkeel/io/matrix.hpp"
#include "gridkeel/sparse/graph.hpp"
#include "sparse/matrix_input.hpp"
#include "sparse/search_table.hpp"
#include "verify/sparse.hpp"

namespace gridkeel::apps {
namespace {

constexpr const char* name = "graph_bfs";

/// Roughly: the graph's offsets, the search's arrays and their copies, and a row of the table.
constexpr double host_bytes_per_vertex = 80;

struct Options {
  CommonOptions common;
  std::string graph;
  std::vector<std::string> outputs;
  std::optional<std::int64_t> source;
  bool undirected = false;
  bool verify = false;
};

std::optional<Options> parse_options(int argc, char** argv) {
  Options o;
  CommandLine line(name, "Finds each vertex's distance from a source, by breadth-first search.",
                   "  graph_bfs data/plate.mtx\n"
                   "  graph_bfs data/plate.mtx --source 100 --undirected -o levels.npy",
                   o.common);
  line.argument("GRAPH", o.graph, "An edge list or a square Matrix Market file, plain or gzipped");
  line.value("--source", "ID", o.source, parse_integer,
             "An id as the file writes it (default: the smallest)");
  line.flag("--undirected", o.undirected, "Let each edge lead back too");
  line.list("-o,--output", "FILE", o.outputs,
            fmt::format("id, level and parent as {}\n(default: <name>_levels.csv, here)", array_extensions));
  line.flag("--verify", o.verify, "Check the result against the CPU reference");
  if (!line.read(argc, argv)) return std::nullopt;

  if (o.outputs.empty()) o.outputs = {stem_of(o.graph) + "_levels.csv"};
  for (const std::string& output : o.outputs) check_array_output(output, {o.graph});
  return o;
}

Index find_source(const Options& o, const HostArray<std::int64_t>& ids) {
  if (ids.empty()) throw InvalidArgument(o.graph + " has no vertices");
  if (!o.source) return 0;
  const auto* found = std::lower_bound(ids.begin(), ids.end(), *o.source);
  if (found == ids.end() || *found != *o.source) {
    throw InvalidArgument(fmt::format("--source: {} has no vertex {}; its {} ids lie between {} and {}",
                                      o.graph, *o.source, ids.size(), ids[0], ids[ids.size() - 1]));
  }
  return found - ids.begin();
}

void describe_search(Console& console, std::int64_t source_id, const sparse::BfsResult& result) {
  constexpr std::size_t most_listed = 24;
  const std::vector<Index>& sizes = result.level_sizes;
  std::string list;
  for (std::size_t i = 0; i < std::min(sizes.size(), most_listed); ++i) list += fmt::format(" {}", sizes[i]);
  console.say(fmt::format("from vertex {}: {} reached in {}, {} unreached", source_id,
                          result.levels.size() - result.unreached, counted(std::ssize(sizes), "level"),
                          result.unreached));
  console.say("  level sizes:" + list + (sizes.size() > most_listed ? " ..." : ""));
  console["source"] = source_id;
  console["level_sizes"] = sizes;
  console["unreached"] = result.unreached;
}

ExitStatus search(const Options& o) {
  Console console(name, o.common);
  auto opening = start_opening_device(o.common.device);
  const io::GraphFile file = io::read_graph(o.graph);
  require_host_memory(o.graph, host_bytes_per_vertex * file.ids.size());
  const Index source = find_source(o, file.ids);
  for (const std::string& output : o.outputs) require_exact_ids(output, file.ids);

  const ChosenDevice chosen = opening.get();
  console.progress("storing the graph", 0.5);
  const auto graph = naming_file(
      o.graph, [&] { return sparse::Graph(chosen.device, file.edges, {.undirected = o.undirected}); });
  console.say(fmt::format("{}: {}, {}", o.graph, counted(graph.vertices(), "vertex", "vertices"),
                          counted(graph.edges(), "directed edge")));
  console["vertices"] = graph.vertices();
  console["edges"] = graph.edges();
  console.describe_device(chosen);

  console.progress("searching", 0.7);
  const sparse::BfsResult result = sparse::bfs(graph, source);
  describe_search(console, file.ids[source], result);
  const SearchTable table{file.ids, download(result.levels), download(result.parents)};

  ExitStatus status = ExitStatus::done;
  if (o.verify) {
    console.progress("verifying", 0.8);
    status = console.verdict(verify_search(file.edges, source, o.undirected, table.levels, table.parents), 0);
  }
  console.progress("writing", 0.9);
  const io::Provenance provenance{name, to_text({{"graph", o.graph},
                                                 {"source", file.ids[source]},
                                                 {"undirected", o.undirected},
                                                 {"device", chosen.device.name()}})};
  for (const std::string& output : o.outputs) write_search_table(output, table, provenance);
  console.describe_outputs(o.outputs);
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(name, argc, argv, parse_options, search);
}

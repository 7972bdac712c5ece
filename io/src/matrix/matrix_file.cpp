#include <numeric>

#include "gridkeel/io/matrix.hpp"
#include "matrix/edge_list.hpp"
#include "matrix/market_header.hpp"
#include "matrix/market_reader.hpp"
#include "matrix/market_writer.hpp"
#include "messages.hpp"
#include "storage.hpp"
#include "text/text_input.hpp"

namespace gridkeel::io {
namespace {

GraphFile parse_market_graph(std::string_view text) {
  Lines lines(text);
  const MarketHeader header = read_market_header(lines);
  if (header.rows != header.columns) {
    refuse("line {}: the matrix is {} x {}, and a graph needs a square one", header.size_line_number,
           header.rows, header.columns);
  }
  sparse::Triplets edges = parse_sparse_market(text);
  edges.values = edges.imaginary_parts = {};
  const Storage<std::int64_t> ids(edges.rows, "the ids of the vertices");
  std::iota(ids.data(), ids.data() + ids.size(), std::int64_t{1});
  return {.edges = edges, .ids = ids.share()};
}

}  // namespace

sparse::Triplets read_matrix_market(const std::filesystem::path& path) {
  return about_file(path, [&] { return parse_sparse_market(view(load_text(InputFile(path)))); });
}

void write_matrix_market(const std::filesystem::path& path, const sparse::Triplets& matrix) {
  about_file(path, [&] { write_sparse_market(path, matrix); });
}

GraphFile read_graph(const std::filesystem::path& path) {
  return about_file(path, [&] {
    const HostArray<char> text = load_text(InputFile(path));
    return is_meant_as_matrix_market(path, view(text)) ? parse_market_graph(view(text))
                                                       : parse_edge_list(view(text));
  });
}

}  // namespace gridkeel::io

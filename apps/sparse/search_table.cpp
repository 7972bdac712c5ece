#include "sparse/search_table.hpp"

#include <fmt/core.h>

#include <array>
#include <iterator>
#include <optional>

#include "common/app.hpp"
#include "gridkeel/io/array.hpp"
#include "gridkeel/io/text.hpp"

namespace gridkeel::apps {
namespace {

/// Nothing for a format that is no text table.
std::optional<char> separator_for(const std::string& output) {
  const std::string extension = extension_of(output);
  if (extension == ".csv") return ',';
  if (extension == ".tsv") return '\t';
  if (extension == ".txt") return ' ';
  return std::nullopt;
}

std::array<std::int64_t, 3> row_of(const SearchTable& table, Index vertex) {
  const std::int32_t parent = table.parents[vertex];
  return {table.ids[vertex], table.levels[vertex], parent < 0 ? -1 : table.ids[parent]};
}

std::string as_text(const SearchTable& table, char separator) {
  std::string text = fmt::format("id{0}level{0}parent\n", separator);
  for (Index vertex = 0; vertex < table.ids.size(); ++vertex) {
    const auto [id, level, parent] = row_of(table, vertex);
    fmt::format_to(std::back_inserter(text), "{1}{0}{2}{0}{3}\n", separator, id, level, parent);
  }
  return text;
}

io::Array as_array(const SearchTable& table) {
  std::vector<double> values;
  values.reserve(3 * table.ids.size());
  for (Index vertex = 0; vertex < table.ids.size(); ++vertex) {
    for (const std::int64_t value : row_of(table, vertex)) values.push_back(static_cast<double>(value));
  }
  return {
      .shape = {table.ids.size(), 3}, .values = std::move(values), .column_names = {"id", "level", "parent"}};
}

}  // namespace

void require_exact_ids(const std::string& output, const HostArray<std::int64_t>& ids) {
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  if (separator_for(output) || ids.empty()) return;
  for (const std::int64_t id : {ids[0], ids[ids.size() - 1]}) {
    if (id >= -exact && id <= exact) continue;
    throw InvalidArgument(fmt::format(
        "{} would hold doubles, and the id {} is beyond 2^53; write .csv, .tsv or .txt, which keep it exact",
        output, id));
  }
}

void write_search_table(const std::string& output, const SearchTable& table,
                        const io::Provenance& provenance) {
  if (const auto separator = separator_for(output)) {
    io::write_text(output, as_text(table, *separator));
  } else {
    io::write_array(output, as_array(table), provenance);
  }
}

}  // namespace gridkeel::apps

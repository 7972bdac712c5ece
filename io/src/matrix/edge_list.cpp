#include "matrix/edge_list.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <vector>

#include "matrix/vertex_numbers.hpp"
#include "storage.hpp"
#include "table/cells.hpp"
#include "text/numbers.hpp"
#include "text/records.hpp"

namespace gridkeel::io {
namespace {

using Edge = std::array<std::int64_t, 2>;

/// Where the source and the target stand.
using Columns = std::array<std::size_t, 2>;
constexpr Columns first_two{0, 1};

/// Whatever follows the line's first word, so that commas in later columns do not count.
char separator_of(std::string_view line) {
  line = skip_blanks(line);
  const std::size_t close = line.starts_with('"') ? find_closing_quote(line, 0) : 0;
  const std::size_t end = line.find_first_of(",; \t", close);
  const std::string_view rest = end == std::string_view::npos ? "" : skip_blanks(line.substr(end));
  return rest.starts_with(',') || rest.starts_with(';') ? rest.front() : ' ';
}

/// The usual line: two plain ids, with one character between them and the same or nothing behind.
bool parse_plain_edge(std::string_view line, Edge& edge) {
  const char* const begin = line.data();
  const char* const end = begin + line.size();
  const auto source = std::from_chars(begin, end, edge[0]);
  if (source.ec != std::errc{} || source.ptr == end) return false;
  const char separator = *source.ptr;
  if (!is_blank(separator) && separator != ',' && separator != ';') return false;
  const auto target = std::from_chars(std::find_if_not(source.ptr + 1, end, is_blank), end, edge[1]);
  return target.ec == std::errc{} && (target.ptr == end || *target.ptr == separator || *target.ptr == '\r');
}

std::int64_t parse_id(const std::vector<Cell>& cells, std::size_t column, std::string_view role) {
  if (column >= cells.size() || cells[column].text.empty()) {
    refuse("the {} is missing; an edge is two ids", role);
  }
  std::string_view word = cells[column].text;
  if (const std::size_t comment = word.find(" #"); comment != std::string_view::npos) {
    word = trim(word.substr(0, comment));
  }
  if (may_group_thousands(word) && parse_real(word, {.decimal_comma = true})) {
    refuse("the {} '{}' has decimals or a thousands separator; write ids in plain digits", role,
           printable(word));
  }
  if (const auto id = parse_integer(word)) return *id;
  refuse("the {} '{}' {}{}", role, printable(word), why_not_integer(word),
         starts_like_a_number(word) ? "" : "; number the vertices, or put # before a line that is no edge");
}

std::optional<std::size_t> find_name(const std::vector<Cell>& header,
                                     std::initializer_list<std::string_view> names) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::string name = lower_case(header[column].text);
    std::erase_if(name, [](char c) { return c == '_' || c == ' '; });
    for (const std::string_view ending : {"id", "node", "vertex"}) {
      if (name.ends_with(ending)) name.resize(name.size() - ending.size());
    }
    if (std::find(names.begin(), names.end(), name) != names.end()) return column;
  }
  return std::nullopt;
}

std::optional<Columns> named_columns(const std::vector<Cell>& header) {
  const auto source = find_name(header, {"source", "src", "from"});
  const auto target = find_name(header, {"target", "dst", "dest", "destination", "to"});
  return source && target ? std::optional(Columns{*source, *target}) : std::nullopt;
}

/// Names may hold blanks, so any other separator goes first.
char separator_of_names(std::string_view line) {
  for (const char separator : {';', ',', '\t'}) {
    if (line.find(separator) != std::string_view::npos) return separator;
  }
  return ' ';
}

/// The separator and the columns, where a header fixes them.
struct Header {
  Columns columns = first_two;
  std::optional<char> separator;
};

/// Moves past a header and any title above it. Lines that may be edges between named vertices stay.
Header skip_header(Lines& lines) {
  constexpr Index max_lines_above = 20;
  std::vector<Cell> cells;
  std::vector<std::size_t> widths_of_words;
  Header header;
  Lines ahead = lines;
  Lines behind_words = lines;
  const auto is_id = [&](std::size_t c) { return c < cells.size() && starts_like_a_number(cells[c].text); };
  for (Index above = 0; above < max_lines_above; ++above) {
    const auto line = ahead.next_record();
    if (!line) break;
    split_cells(line->text, separator_of(line->text), cells);
    if (is_id(0) && is_id(1)) {
      if (std::ssize(widths_of_words) < above || std::ranges::count(widths_of_words, cells.size()) > 1) break;
      lines = behind_words;
      return header;
    }
    const bool has_id = is_id(0) || is_id(1);
    const char separator = separator_of_names(line->text);
    split_cells(line->text, separator, cells);
    if (const auto columns = named_columns(cells)) {
      lines = ahead;
      // Other columns before the ids may be empty or hold blanks.
      return {*columns, *columns == first_two ? std::nullopt : std::optional(separator)};
    }
    if (has_id) continue;
    widths_of_words.push_back(cells.size());
    behind_words = ahead;
    // pandas puts its row numbers first, under an empty name.
    header = cells.size() > 2 && cells[0].text.empty() ? Header{{1, 2}, separator} : Header{};
  }
  return {};
}

/// Whether single tabs part three or more columns, so that a further tab means an empty cell, not alignment.
bool has_tab_columns(Lines lines) {
  const std::string_view first = lines.next_record().value_or(Line{}).text;
  std::vector<Cell> cells;
  split_cells(first, '\t', cells);
  return cells.size() > 2 && std::ranges::none_of(cells, &Cell::is_absent) && parse_integer(cells[0].text);
}

void refuse_empty_id(std::string_view line) {
  const std::size_t tab = line.find('\t');
  if (tab == 0 || (tab != std::string_view::npos && line.substr(tab).starts_with("\t\t"))) {
    refuse("the {} is missing; an edge is two ids", tab == 0 ? "source" : "target");
  }
}

/// KONECT numbers the two sides of a bipartite graph from 1 each, so that one id means two vertices.
void refuse_bipartite(Lines lines) {
  const std::string first = keyword(lines.next().value_or(Line{}).text);
  if (first == "% bip" || first.starts_with("% bip ")) {
    refuse(
        "line 1: the graph is bipartite, and its two sides share ids; renumber one side and delete this "
        "line");
  }
}

/// An adjacency list would pass for edges with further columns, but that its lines have all sorts of lengths.
void refuse_adjacency_list(Lines lines) {
  constexpr int examined = 1000;
  constexpr std::size_t max_widths = 2;
  std::vector<Cell> cells;
  std::set<std::size_t> widths;
  std::set<std::string_view> sources;
  for (int i = 0; i < examined; ++i) {
    const auto line = lines.next_record();
    if (!line) return;
    split_cells(line->text, separator_of(line->text), cells);
    const bool all_ids =
        std::ranges::all_of(cells, [](const Cell& c) { return parse_integer(c.text).has_value(); });
    if (cells.size() < 2 || !all_ids || !sources.insert(cells[0].text).second) return;
    widths.insert(cells.size());
    if (widths.size() > max_widths) {
      refuse("line {}: the lines differ in length, as an adjacency list's do; write one edge on each line",
             line->number);
    }
  }
}

}  // namespace

GraphFile parse_edge_list(std::string_view text) {
  Lines lines(text);
  refuse_bipartite(lines);
  const Header header = skip_header(lines);
  refuse_adjacency_list(lines);
  const Records records(lines);
  if (records.size() == 0) refuse("line {}: the file ends without an edge", records.last_line_number());
  if (records.size() > sparse::max_size) {
    refuse("the graph has {} edges, and there can be {}", records.size(), sparse::max_size);
  }
  const Storage<Edge> edges(records.size(), "the edges");
  const bool ids_come_first = header.columns == first_two;
  const bool tabs_mark_cells = ids_come_first && has_tab_columns(lines);
  records.for_each(records.size(), [&, cells = std::vector<Cell>()](Index i, std::string_view line) mutable {
    if (tabs_mark_cells) refuse_empty_id(line);
    if (ids_come_first && parse_plain_edge(skip_blanks(line), edges[i])) return;
    split_cells(line, header.separator ? *header.separator : separator_of(line), cells);
    edges[i] = {parse_id(cells, header.columns[0], "source"), parse_id(cells, header.columns[1], "target")};
  });
  return number_vertices(reinterpret<std::int64_t>(edges.share()));
}

}  // namespace gridkeel::io

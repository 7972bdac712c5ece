#include "ml/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "gridkeel/io/array.hpp"
#include "gridkeel/io/text.hpp"
#include "ml/picture.hpp"

namespace gridkeel::apps {
namespace {

/// value(row) for each row of the table, so that the output lines up with it. A dropped row has `missing`.
template <class Value>
std::vector<double> for_table_rows(const Dataset& data, double missing, Value value) {
  std::vector<double> values(data.table_rows, missing);
  for (Index row = 0; row < data.rows; ++row) values[data.table_row(row)] = value(row);
  return values;
}

void append_probabilities(const Dataset& data, const Labelling& labelling,
                          std::vector<io::OutputColumn>& columns) {
  if (labelling.probabilities.empty()) return;
  for (Index group = 0; group < labelling.groups; ++group) {
    const auto probability = [&](Index row) {
      return labelling.probabilities[row * labelling.groups + group];
    };
    columns.push_back({"p_" + labelling.name(group), for_table_rows(data, NAN, probability)});
  }
  if (labelling.log_densities.empty()) return;
  columns.push_back(
      {"log_density", for_table_rows(data, NAN, [&](Index row) { return labelling.log_densities[row]; })});
}

void write_as_table(const std::string& output, const Dataset& data, const Labelling& labelling) {
  std::vector<double> row_numbers(data.table_rows);
  std::iota(row_numbers.begin(), row_numbers.end(), 1.0);
  std::vector<std::string> names = labelling.names;
  if (!names.empty()) names.emplace_back();  // For a dropped row.
  const double missing = names.empty() ? NAN : static_cast<double>(labelling.groups);
  std::vector<io::OutputColumn> columns{
      {"row", std::move(row_numbers)},
      {labelling.noun, for_table_rows(data, missing, [&](Index row) { return labelling.labels[row]; }),
       names}};
  if (!labelling.held_out.empty()) {
    const auto is_held_out = [&](Index row) { return labelling.held_out[row] ? 1 : 0; };
    columns.push_back({"held_out", for_table_rows(data, NAN, is_held_out)});
  }
  append_probabilities(data, labelling, columns);
  io::write_table(output, columns);
}

/// The names' own values, if they are distinct numbers. Else nothing.
std::optional<std::vector<double>> names_as_numbers(const Labelling& labelling) {
  std::vector<double> numbers(labelling.groups);
  for (Index group = 0; group < labelling.groups; ++group) {
    const std::string name(io::detail::name_key(labelling.name(group)));
    const char* const end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + (name.starts_with('+') ? 1 : 0), end, numbers[group]);
    const bool is_exact = parsed.ec == std::errc{} && parsed.ptr == end && std::abs(numbers[group]) < 0x1p53;
    if (!is_exact || (group > 0 && numbers[group] == numbers[group - 1])) return std::nullopt;
  }
  return numbers;
}

void write_as_array(const std::string& output, const Dataset& data, const Labelling& labelling,
                    const io::Provenance& provenance, Console& console) {
  const auto numbers = names_as_numbers(labelling);
  if (!numbers) {
    console.note(fmt::format("{} holds numbers alone: 0 is {}, and the other classes follow in order", output,
                             shown(labelling.name(0))));
  }
  const auto label = [&](Index row) {
    return numbers ? (*numbers)[labelling.labels[row]] : labelling.labels[row];
  };
  std::vector<io::OutputColumn> columns{{labelling.noun, for_table_rows(data, NAN, label)}};
  append_probabilities(data, labelling, columns);
  io::Array array{.shape = {data.table_rows}, .values = columns[0].values};
  for (const io::OutputColumn& column : columns) array.column_names.push_back(column.name);
  if (columns.size() > 1) {
    std::vector<double> values;
    values.reserve(data.table_rows * columns.size());
    for (Index row = 0; row < data.table_rows; ++row) {
      for (const io::OutputColumn& column : columns) values.push_back(column.values[row]);
    }
    array.shape.push_back(std::ssize(columns));
    array.values = std::move(values);
  }
  io::write_array(output, array, provenance);
}

}  // namespace

void require_room_for_probabilities(const TableOptions& o, const Dataset& data, Index groups) {
  constexpr double copies = 3;
  if (o.probabilities)
    require_host_memory("--probabilities", copies * sizeof(double) * data.table_rows * groups);
}

io::Provenance provenance_of(const TableOptions& o, const Json& own_options, const Json& result) {
  Json used{{"table", o.table}, {"seed", o.seed}, {"drop_incomplete", o.drop_incomplete}};
  for (const auto& [key, text] : {std::pair{"label", o.label}, {"weights", o.weights}, {"apply", o.apply}}) {
    if (!text.empty()) used[key] = text;
  }
  if (o.fits()) used.update(own_options);
  for (const char* key : {"column_names", "classes", "precision", "device", "warnings"}) {
    if (result.contains(key)) used[key] = result[key];
  }
  return {o.app, to_text(used)};
}

void write_labels(const std::string& output, const Dataset& data, const Labelling& labelling,
                  const io::Provenance& provenance, Console& console) {
  if (io::can_write_table(output)) {
    write_as_table(output, data, labelling);
  } else {
    write_as_array(output, data, labelling, provenance, console);
  }
}

std::vector<std::string> write_outputs(const TableOptions& o, const Dataset& data, const io::ModelFile& model,
                                       const Labelling& labelling, const std::string& headline,
                                       const io::Provenance& provenance, Console& console) {
  console.progress("writing", 1);
  std::vector<std::string> written = o.outputs;
  if (!o.save.empty()) {  // First, since the rest can be had from it again.
    io::write_model(o.save, model, provenance);
    written.push_back(o.save);
  }
  for (const std::string& output : o.outputs) {
    if (extension_of(output) == ".svg") {
      ScatterPlot plot = draw_labelling(data, model, labelling, o.seed);
      plot.title = std::filesystem::path(file_of(o.table)).filename();
      plot.subtitle = headline + plot.subtitle;
      io::write_text(output, to_svg(plot));
    } else {
      write_labels(output, data, labelling, provenance, console);
    }
  }
  return written;
}

void report_rows(Console& console, const char* key, const std::vector<double>& values, Index columns) {
  constexpr std::size_t most = 10'000;
  if (values.size() > most) return;
  for (auto row = values.begin(); row != values.end(); row += columns)
    console[key].push_back(std::vector<double>(row, row + columns));
}

std::string list_numbers(const std::vector<double>& numbers, int digits) {
  constexpr std::size_t most = 16;
  std::string list;
  for (std::size_t i = 0; i < std::min(numbers.size(), most); ++i)
    list += fmt::format(" {:.{}g}", numbers[i], digits);
  return numbers.size() > most ? list + " ..." : list;
}

}  // namespace gridkeel::apps

#include "ml/dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <set>

namespace gridkeel::apps {
namespace {

/// Fewer rows may look like an id by chance.
constexpr Index rows_to_tell_an_id = 20;

template <class T>
HostArray<T> codes_side_by_side(std::span<const io::NameColumn> columns, Index rows) {
  require_host_memory("the categories", static_cast<double>(rows) * columns.size() * sizeof(T));
  std::vector<T> values;
  values.reserve(rows * columns.size());
  for (Index row = 0; row < rows; ++row) {
    for (const io::NameColumn& column : columns) values.push_back(static_cast<T>(column.codes[row]));
  }
  return values;
}

void take_categories(const TableOptions& o, std::span<io::NameColumn> columns, bool in_float, Dataset& data) {
  constexpr std::size_t exact_in_float = 1 << 24;
  if (in_float) {
    data.values = codes_side_by_side<float>(columns, data.rows);
  } else {
    data.values = codes_side_by_side<double>(columns, data.rows);
  }
  for (io::NameColumn& column : columns) {
    if (in_float && column.names.size() >= exact_in_float) {
      throw InvalidArgument(o.table + ": a float cannot number so many categories; give --precision double");
    }
    data.names.categories.push_back(std::move(column.names));
  }
}

void check_weights(const TableOptions& o, Dataset& data) {
  for (Index row = 0; data.in_float() && row < std::ssize(data.weights); ++row) {
    double& weight = data.weights[row];
    if (weight > std::numeric_limits<float>::max()) {
      throw InvalidArgument(fmt::format("{}: row {} has the weight {}, which needs --precision double",
                                        o.table, data.table_row(row) + 1, weight));
    }
    weight = static_cast<float>(weight);
  }
  if (!data.weights.empty() && std::ranges::max(data.weights) == 0) {
    throw InvalidArgument(fmt::format("{}: every weight in {} is zero", o.table, shown(o.weights)));
  }
}

/// The library refuses these too, but knows neither the table's rows nor its names.
void refuse_huge_values(const TableOptions& o, const Dataset& data) {
  constexpr double largest = 1e90;
  const auto* values = std::get_if<HostArray<double>>(&data.values);
  if (values == nullptr) return;
  const auto* huge = std::ranges::find_if(*values, [](double value) { return std::abs(value) > largest; });
  if (huge == values->end()) return;
  const Index i = huge - values->begin();
  throw InvalidArgument(fmt::format("{}: {} has {}, which is beyond {}", o.table,
                                    data.describe_cell(i / data.columns, i % data.columns), *huge, largest));
}

/// Whether it counts the rows; or, of categories, whether most rows have their own.
bool looks_like_an_id(const Dataset& data, Index column) {
  if (data.rows < rows_to_tell_an_id) return false;
  if (!data.names.categories.empty()) return 2 * std::ssize(data.names.categories[column]) > data.rows;
  const auto offset = [&](Index row) {
    return data.at(row, column) - static_cast<double>(data.table_row(row));
  };
  for (Index row = 1; row < data.rows; ++row) {
    if (offset(row) != offset(0)) return false;
  }
  return true;
}

void warn_of_ids(Dataset& data) {
  for (Index column = 0; column < data.columns; ++column) {
    if (!looks_like_an_id(data, column)) continue;
    data.warnings.push_back(
        fmt::format("{} {}; unless that is meant, give it to --ignore",
                    describe_column(data.choice.features[column],
                                    data.names.columns.empty() ? "" : data.names.columns[column]),
                    data.names.categories.empty() ? "counts the rows" : "has another value in most rows"));
  }
}

}  // namespace

std::string Dataset::column_name(Index column) const {
  const bool is_named = !names.columns.empty() && !names.columns[column].empty();
  return is_named ? names.columns[column] : describe_column(choice.features[column], "");
}

std::string Dataset::describe_cell(Index row, Index column) const {
  return fmt::format(
      "row {}, {}", table_row(row) + 1,
      describe_column(choice.features[column], names.columns.empty() ? "" : names.columns[column]));
}

std::optional<io::ModelFile> read_own_model(const TableOptions& o) {
  if (o.fits()) return std::nullopt;
  constexpr std::array apps{"kmeans_fit", "gmm_fit", "bayes_classify"};  // In the order of ModelFile::model.
  io::ModelFile file = io::read_model(o.apply);
  const char* owner = apps.at(file.model.index());
  if (owner != o.app) throw InvalidArgument(fmt::format("{} holds a model for {}", o.apply, owner));
  return file;
}

Dataset read_dataset(const TableOptions& o, bool as_categories, const std::optional<io::ModelFile>& saved) {
  const io::Table table(o.table, o.header);
  std::optional<WantedColumns> wanted;
  if (saved)
    wanted = {std::visit([](const auto& m) { return m.columns; }, saved->model), saved->names.columns};
  Dataset data{.choice = choose_columns(o, table.columns(), as_categories, wanted),
               .table_rows = table.rows()};
  const ColumnChoice& choice = data.choice;

  io::TableSelection selection{.weights = choice.weights,
                               .drop_incomplete = o.drop_incomplete,
                               .in_float = o.in_float.value_or(table.holds_floats())};
  (as_categories ? selection.names : selection.numbers) = choice.features;
  if (choice.label) selection.names.push_back(*choice.label);
  io::TableData read = table.read(selection);

  data.rows = read.rows;
  data.columns = std::ssize(choice.features);
  data.values = std::move(read.numbers);
  data.weights = std::move(read.weights);
  data.source_rows = std::move(read.source_rows);
  if (as_categories) take_categories(o, std::span(read.names).first(data.columns), selection.in_float, data);
  check_weights(o, data);
  for (const Index place : choice.features) data.names.columns.push_back(table.columns()[place].name);
  if (std::ranges::all_of(data.names.columns, &std::string::empty)) data.names.columns.clear();
  refuse_huge_values(o, data);
  data.choice.notes.insert(data.choice.notes.begin(), table.notes().begin(), table.notes().end());
  if (choice.label) {
    data.classes = std::move(read.names.back());
    data.names.label = table.columns()[*choice.label].name;
    data.names.classes = data.classes.names;
    if (std::ranges::count(data.classes.names, "NA") > 0) {
      data.warnings.emplace_back(
          "'NA' is taken as a class; if it means a missing one, leave those cells empty");
    }
  }
  if (!saved && o.columns.empty()) warn_of_ids(data);
  return data;
}

void require_rows(const TableOptions& o, const Dataset& data, Index k) {
  if (k <= data.rows) return;
  throw InvalidArgument(
      fmt::format("-k is {}, but {} has only {}", k, o.table,
                  counted(data.rows, data.rows < data.table_rows ? "complete row" : "row")));
}

void describe_dataset(Console& console, const TableOptions& o, const Dataset& data,
                      const ChosenDevice& chosen, std::string precision) {
  if (precision.empty()) precision = data.in_float() ? "float" : "double";
  const Index dropped = data.table_rows - data.rows;
  console.say(fmt::format("{}: {} of {}{}, in {}", o.table, counted(data.rows, "row"),
                          counted(data.columns, "column"), data.weights.empty() ? "" : ", weighted",
                          precision));
  for (const std::string& note : data.choice.notes) console.note(note);
  if (dropped > 0) {
    Index first = 0;
    while (first < data.rows && data.table_row(first) == first) ++first;
    console.note(
        fmt::format("dropped {}; the first is row {}", counted(dropped, "incomplete row"), first + 1));
  }
  for (const std::string& warning : data.warnings) console.warn(warning);
  console["rows"] = data.rows;
  console["columns"] = data.columns;
  for (Index column = 0; column < data.columns; ++column)
    console["column_names"].push_back(data.column_name(column));
  console["dropped_rows"] = dropped;
  console["precision"] = precision;
  console.describe_device(chosen);
}

std::vector<Index> sample_rows(Index rows, Index most, std::uint64_t seed) {
  if (rows <= most) {
    std::vector<Index> all(rows);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::mt19937_64 random(seed);
  std::set<Index> chosen;  // Floyd's algorithm.
  for (Index last = rows - most; last < rows; ++last) {
    if (!chosen.insert(static_cast<Index>(random() % (last + 1))).second) chosen.insert(last);
  }
  return {chosen.begin(), chosen.end()};
}

reference::Samples gather_rows(const Dataset& data, const std::vector<Index>& rows) {
  require_host_memory("a copy of the rows", static_cast<double>(rows.size()) * data.columns * sizeof(double));
  reference::Samples samples{.columns = data.columns};
  samples.values.reserve(rows.size() * data.columns);
  for (const Index row : rows) {
    for (Index column = 0; column < data.columns; ++column) samples.values.push_back(data.at(row, column));
    if (!data.weights.empty()) samples.weights.push_back(data.weights[row]);
  }
  return samples;
}

}  // namespace gridkeel::apps

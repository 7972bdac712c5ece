#pragma once

// The rows and columns of a table that a model works on.

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "common/console.hpp"
#include "gridkeel/io/model.hpp"
#include "gridkeel/ml/points.hpp"
#include "gridkeel/reference/samples.hpp"
#include "ml/column_choice.hpp"

namespace gridkeel::apps {

struct Dataset {
  Index rows = 0, columns = 0;
  /// [row, column].
  std::variant<HostArray<double>, HostArray<float>> values;
  /// [row], or empty. For float points, each is a float's value.
  std::vector<double> weights;
  /// [row], if there is a label.
  io::NameColumn classes;
  /// With the label's, the classes' and the categories', as a model's file keeps them.
  io::ModelNames names;

  ColumnChoice choice;
  /// With those that were dropped.
  Index table_rows = 0;
  /// As in io::TableData.
  std::vector<Index> source_rows;
  std::vector<std::string> warnings;

  bool in_float() const { return std::holds_alternative<HostArray<float>>(values); }
  double at(Index row, Index column) const {
    const Index i = row * columns + column;
    return in_float() ? std::get<HostArray<float>>(values)[i] : std::get<HostArray<double>>(values)[i];
  }
  double weight(Index row) const { return weights.empty() ? 1 : weights[row]; }
  Index table_row(Index row) const { return source_rows.empty() ? row : source_rows[row]; }

  /// The table's name for it, else "column 3".
  std::string column_name(Index column) const;
  /// "row 4, column 2 ('width')", as the table counts them.
  std::string describe_cell(Index row, Index column) const;
};

/// The model in the file of --apply, if that is given. Refuses one that another app fitted.
std::optional<io::ModelFile> read_own_model(const TableOptions& o);

/// With `as_categories`, each value is the place of a cell among its column's names.categories. A saved model
/// says which columns to take.
Dataset read_dataset(const TableOptions& o, bool as_categories, const std::optional<io::ModelFile>& saved);

/// Refuses more clusters or components than rows.
void require_rows(const TableOptions& o, const Dataset& data, Index k);

/// The summary's first lines, with the notes and warnings, and their keys. The precision is the dataset's,
/// unless it is given.
void describe_dataset(Console& console, const TableOptions& o, const Dataset& data,
                      const ChosenDevice& chosen, std::string precision = "");

/// So many rows by chance, in their order; or all, if there are no more.
std::vector<Index> sample_rows(Index rows, Index most, std::uint64_t seed);

reference::Samples gather_rows(const Dataset& data, const std::vector<Index>& rows);

/// work(points), in the dataset's precision and with these weights.
template <class Work>
auto with_points(const Dataset& data, const std::vector<double>& weights, Work work) {
  const auto run = [&]<class T>(const HostArray<T>& values) {
    const std::vector<T> own_weights(weights.begin(), weights.end());
    const ml::Points<T> points(std::span<const T>(values.begin(), values.end()), data.columns);
    return work(points.weighted(own_weights));
  };
  return std::visit(run, data.values);
}

}  // namespace gridkeel::apps

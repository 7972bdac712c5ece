#pragma once

// What the table apps write: labels, a picture and a model.

#include <string>
#include <vector>

#include "ml/dataset.hpp"

namespace gridkeel::apps {

/// What a model says of a dataset's rows.
struct Labelling {
  /// "cluster", "component" or "class".
  std::string noun;
  Index groups = 0;
  /// [group], or empty if they go by their numbers.
  std::vector<std::string> names;
  /// [row].
  std::vector<ml::Label> labels;
  /// [row]: log p(x), of a mixture.
  std::vector<double> log_densities;
  /// [row, group], if they were asked for.
  std::vector<double> probabilities;
  /// [row]: the labels that the table gives, if any, and -1 for one that the model lacks.
  std::vector<ml::Label> truth;
  /// [row]: whether the model was fitted without it, if the app holds rows out once.
  std::vector<bool> held_out;

  std::string name(Index group) const { return names.empty() ? std::to_string(group) : names[group]; }
};

/// Fails before the work if the probabilities, which are held several times, would not fit.
void require_room_for_probabilities(const TableOptions& o, const Dataset& data, Index groups);

template <class T>
std::vector<double> download_doubles(const Buffer<T>& buffer) {
  std::vector<T> values = download(buffer);
  if constexpr (std::is_same_v<T, double>) {
    return values;
  } else {
    return {values.begin(), values.end()};
  }
}

/// The shared options, and the app's own.
io::Provenance provenance_of(const TableOptions& o, const Json& own_options, const Json& result);

/// As a table or an array, by the extension.
void write_labels(const std::string& output, const Dataset& data, const Labelling& labelling,
                  const io::Provenance& provenance, Console& console);

/// Writes the model of --save and every -o, and gives their names. `headline` stands above the picture.
std::vector<std::string> write_outputs(const TableOptions& o, const Dataset& data, const io::ModelFile& model,
                                       const Labelling& labelling, const std::string& headline,
                                       const io::Provenance& provenance, Console& console);

/// Adds a key with a list for each row of a small matrix. A large one is left to the model's file.
void report_rows(Console& console, const char* key, const std::vector<double>& values, Index columns);

/// " 50 62 38", or the first of many.
std::string list_numbers(const std::vector<double>& numbers, int digits);

}  // namespace gridkeel::apps

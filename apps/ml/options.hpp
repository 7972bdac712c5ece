#pragma once

// The options that the table apps share.

#include <optional>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "gridkeel/io/table.hpp"

namespace gridkeel::apps {

struct TableOptions {
  std::string app;
  /// Ends the names of the default outputs.
  std::string suffix;
  CommonOptions common;
  std::string table;
  io::TableHeader header = io::TableHeader::automatic;
  /// Each is a list of columns.
  std::vector<std::string> columns, ignored;
  std::string label, weights, plotted;
  bool drop_incomplete = false;
  /// By default as the file holds them.
  std::optional<bool> in_float;
  std::vector<std::string> outputs;
  /// Models' files.
  std::string save, apply;
  bool probabilities = false;
  std::uint64_t seed = 0;
  Index memory_limit = 0;
  bool verify = false;
  /// An option that was given, and that only a fit has use for.
  std::string fitting_option;

  bool fits() const { return apply.empty(); }
};

/// The table, its columns and the outputs. `picture` says what an .svg shows.
void add_common_table_options(CommandLine& line, TableOptions& o, const std::string& picture);
/// Those, and the ones for saved models, weights and a picture of the points.
void add_table_options(CommandLine& line, TableOptions& o);

/// As CommandLine::value(), for an option that does not go with --apply.
template <class T, class Parse>
void add_fitting_option(CommandLine& line, TableOptions& o, const std::string& name,
                        const std::string& placeholder, T& target, const Parse& parse,
                        const std::string& help) {
  line.option(name, placeholder, help, [&o, &target, name, parse](const std::string& text) {
    o.fitting_option = name.substr(0, name.find(','));
    target = parse(text);
  });
}

/// As CommandLine::choice(), likewise.
template <class T>
void add_fitting_choice(CommandLine& line, TableOptions& o, const std::string& name, T& target,
                        const CommandLine::Choices<T>& choices, const std::string& help) {
  std::string words;
  for (const auto& entry : choices) words += (words.empty() ? "" : "|") + entry.first;
  const auto parse = [choices, words](const std::string& text) {
    for (const auto& [word, meaning] : choices) {
      if (word == text) return meaning;
    }
    CommandLine::refuse(text, "one of " + words);
  };
  add_fitting_option(line, o, name, words, target, parse, help);
}

/// Fills in the default outputs, and refuses options that disagree and files that cannot be written.
/// `array_output` is one more file that the app will write, if it is not empty.
void complete_table_options(TableOptions& o, const std::string& array_output = "");

}  // namespace gridkeel::apps

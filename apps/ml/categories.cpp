#include "ml/categories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

namespace gridkeel::apps {
namespace {

/// For each name, its place among `known`, or -1.
std::vector<ml::Label> places_among(const std::vector<std::string>& known,
                                    const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, ml::Label> by_key;
  for (const std::string& name : known) by_key.emplace(io::detail::name_key(name), by_key.size());
  std::vector<ml::Label> places;
  for (const std::string& name : names) {
    const auto found = by_key.find(io::detail::name_key(name));
    places.push_back(found == by_key.end() ? -1 : found->second);
  }
  return places;
}

/// The new category takes half of a column's probability in every class, which leaves the posteriors alone.
void add_neutral_categories(ml::BayesModel& model) {
  std::vector<double> widened;
  auto next = model.probabilities.begin();
  for (Index j = 0; j < model.classes(); ++j) {
    for (const Index count : model.categories) {
      for (Index i = 0; i < count; ++i) widened.push_back(*next++ / 2);
      widened.push_back(0.5);
    }
  }
  model.probabilities = std::move(widened);
  for (Index& count : model.categories) ++count;
}

/// Names that differ only in case, blanks or a last full stop are most likely one class, typed in two ways.
void warn_of_twin_classes(Dataset& data) {
  std::map<std::string, std::string> first_spelling;
  for (const std::string& spelling : data.classes.names) {
    std::string plain = lower_case(spelling);
    std::erase_if(plain, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
    if (plain.ends_with('.')) plain.pop_back();
    if (plain.size() < 2) continue;  // Letters are told apart by case.
    const auto [first, is_new] = first_spelling.try_emplace(plain, spelling);
    if (is_new) continue;
    data.warnings.push_back(fmt::format("{} and {} count as two classes; spell them alike if they are one",
                                        shown(first->second), shown(spelling)));
    return;
  }
}

}  // namespace

void check_classes(const TableOptions& o, Dataset& data) {
  constexpr Index few_classes = 20;
  const Index classes = std::ssize(data.classes.names);
  if (classes == 1) {
    throw InvalidArgument(fmt::format("{}: every row has the class {}, so there is nothing to tell apart",
                                      o.table, shown(data.classes.names[0])));
  }
  warn_of_twin_classes(data);
  if (classes <= few_classes || 2 * classes <= data.rows) return;
  data.warnings.push_back(
      fmt::format("{} has {} values in {} rows, so it may not hold classes; check --label",
                  describe_column(*data.choice.label, data.names.label), classes, data.rows));
}

std::vector<std::string> names_or_numbers(const std::vector<std::string>& names, Index count) {
  std::vector<std::string> all = names;
  while (std::ssize(all) < count) all.push_back(std::to_string(all.size()));
  return all;
}

std::vector<ml::Label> renumber_classes(Dataset& data, const std::vector<std::string>& known) {
  const std::vector<ml::Label> places = places_among(known, data.classes.names);
  std::vector<ml::Label> labels = data.classes.codes;
  for (ml::Label& label : labels) label = places[label];
  if (const auto first = std::ranges::find(labels, -1); first != labels.end()) {
    const Index row = first - labels.begin();
    data.warnings.push_back(
        fmt::format("the model lacks the class of {}, counted as misclassified; row {} has {}",
                    counted(std::ranges::count(labels, -1), "row"), data.table_row(row) + 1,
                    shown(data.classes.names[data.classes.codes[row]])));
  }
  return labels;
}

void renumber_categories(Dataset& data, ml::BayesModel& model, const io::ModelNames& names) {
  std::vector<std::vector<ml::Label>> places;
  for (Index column = 0; column < data.columns; ++column) {
    const auto known =
        names.categories.empty() ? names_or_numbers({}, model.categories[column]) : names.categories[column];
    places.push_back(places_among(known, data.names.categories[column]));
  }
  Index unseen = 0;
  std::string first;
  const auto renumber = [&]<class T>(HostArray<T>& values) {
    std::vector<T> renumbered(values.size());
    for (Index i = 0; i < values.size(); ++i) {
      const Index column = i % data.columns;
      const auto code = static_cast<std::size_t>(values[i]);
      const ml::Label place = places[column][code];
      renumbered[i] = static_cast<T>(place < 0 ? model.categories[column] : place);
      if (place >= 0 || unseen++ > 0) continue;
      first =
          data.describe_cell(i / data.columns, column) + " has " + shown(data.names.categories[column][code]);
    }
    values = std::move(renumbered);
  };
  std::visit(renumber, data.values);
  if (unseen == 0) return;
  add_neutral_categories(model);
  data.warnings.push_back(
      fmt::format("the model lacks the category of {}, passed over; {}", counted(unseen, "cell"), first));
}

}  // namespace gridkeel::apps

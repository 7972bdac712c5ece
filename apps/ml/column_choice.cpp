#include "ml/column_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>

#include "common/console.hpp"

namespace gridkeel::apps {
namespace {

using Places = std::vector<Index>;

std::optional<Index> whole_number(std::string_view text) {
  Index number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

/// describe(item) for the first few.
template <class Describe>
std::string listed(const Places& items, Describe describe) {
  constexpr std::size_t most = 8;
  std::string list;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i)
    list += (i > 0 ? ", " : "") + describe(items[i]);
  return items.size() > most ? fmt::format("{} and {} more", list, items.size() - most) : list;
}

/// Finds columns as the user calls them.
class Finder {
 public:
  Finder(std::string table, const std::vector<io::TableColumn>& columns)
      : table_(std::move(table)), columns_(columns) {
    for (Index place = 0; place < count(); ++place) {
      exact_[columns[place].name].push_back(place);
      in_any_case_[lower_case(columns[place].name)].push_back(place);
    }
  }

  Index count() const { return std::ssize(columns_); }
  bool has_names() const { return exact_.size() > 1 || !exact_.contains(""); }
  std::string describe(Index place) const { return describe_column(place, columns_[place].name); }

  Places all() const {
    Places places(count());
    std::iota(places.begin(), places.end(), 0);
    return places;
  }

  /// Case counts only where it tells columns apart.
  Places named(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = in_any_case_.find(lower_case(name));
    return found == in_any_case_.end() ? Places{} : found->second;
  }

  std::string contents() const {
    if (!has_names()) return fmt::format("it has no header, so its columns are 1 to {}", count());
    return "it has " + listed(all(), [&](Index place) { return shown(columns_[place].name); });
  }

  /// A name, or else a number from 1.
  Index one(const char* option, const std::string& text) const {
    const Places places = text.empty() ? Places{} : named(text);
    if (places.size() == 1) return places[0];
    if (places.size() > 1) {
      throw InvalidArgument(fmt::format("{}: columns {} and {} of {} are both called {}; give the number",
                                        option, places[0] + 1, places[1] + 1, table_, shown(text)));
    }
    const Index number = whole_number(text).value_or(0);
    if (number >= 1 && number <= count()) return number - 1;
    throw InvalidArgument(
        fmt::format("{}: {} has no column {}; {}", option, table_, shown(text), contents()));
  }

  /// Each list is one name, or columns and ranges between commas.
  Places several(const char* option, const std::vector<std::string>& lists) const {
    Places places;
    for (const std::string& list : lists) {
      const bool is_one_name = !named(list).empty();
      for (std::size_t start = 0; start <= list.size();) {
        const std::size_t end = is_one_name ? list.size() : std::min(list.find(',', start), list.size());
        append(option, trimmed(list.substr(start, end - start)), places);
        start = end + 1;
      }
    }
    return places;
  }

 private:
  void append(const char* option, const std::string& item, Places& places) const {
    const std::size_t dash = item.find('-');
    const std::string from = item.substr(0, dash), to = item.substr(dash + 1);
    if (dash == std::string::npos || !named(item).empty() || !whole_number(from) || !whole_number(to)) {
      return places.push_back(one(option, item));
    }
    const Index first = one(option, from), last = one(option, to);
    if (last < first)
      throw InvalidArgument(fmt::format("{}: the range {} runs backwards", option, shown(item)));
    for (Index place = first; place <= last; ++place) places.push_back(place);
  }

  std::string table_;
  const std::vector<io::TableColumn>& columns_;
  std::map<std::string, Places> exact_, in_any_case_;
};

/// The n-th column of a name in the model is the n-th of that name in the table.
Places match_names(const TableOptions& o, const Finder& finder, const std::vector<std::string>& names) {
  Places places;
  std::map<std::string, std::size_t> uses;
  for (const std::string& name : names) ++uses[name];
  std::map<std::string, std::size_t> matched;
  for (const std::string& name : names) {
    const Places found = finder.named(name);
    if (found.size() != uses[name]) {
      throw InvalidArgument(fmt::format(
          "{} has {} called {}, and the model {} needs {}; {}; --columns takes others, in the model's order",
          o.table, counted(std::ssize(found), "column"), shown(name), o.apply, uses[name],
          finder.contents()));
    }
    places.push_back(found[matched[name]++]);
  }
  return places;
}

/// All that have no other use, and that the model can take.
Places free_columns(const Finder& finder, const std::vector<io::TableColumn>& columns,
                    const std::vector<const char*>& uses, bool takes_text, std::vector<std::string>& notes) {
  Places features, text;
  for (const Index place : finder.all()) {
    if (uses[place] != nullptr) continue;
    if (place == 0 && columns[0].name.empty() && finder.has_names()) {
      notes.emplace_back("column 1 has no name, so it is left out as the rows' index");
    } else {
      (columns[place].is_text && !takes_text ? text : features).push_back(place);
    }
  }
  const auto with_example = [&](Index place) {
    return fmt::format("{} with {}", finder.describe(place), shown(columns[place].example));
  };
  if (!text.empty()) notes.push_back("left out as text: " + listed(text, with_example));
  return features;
}

Places plotted_features(const TableOptions& o, const Finder& finder, const Places& features) {
  Places plotted = finder.several("--plot", {o.plotted});
  if (plotted.size() != 2)
    throw InvalidArgument(fmt::format("--plot: {} is not two columns", shown(o.plotted)));
  for (Index& place : plotted) {
    const auto found = std::ranges::find(features, place);
    if (found == features.end()) {
      throw InvalidArgument(fmt::format("--plot: the model does not use {}", finder.describe(place)));
    }
    place = found - features.begin();
  }
  return plotted;
}

}  // namespace

ColumnChoice choose_columns(const TableOptions& o, const std::vector<io::TableColumn>& columns,
                            bool takes_text, const std::optional<WantedColumns>& wanted) {
  const Finder finder(o.table, columns);
  std::vector<const char*> uses(columns.size());
  const auto claim = [&](const char* use, Index place) {
    if (uses[place] != nullptr) {
      throw InvalidArgument(fmt::format("{}: {} is taken both by {} and by {}", o.table,
                                        finder.describe(place), uses[place], use));
    }
    uses[place] = use;
    return place;
  };
  ColumnChoice choice;
  if (!o.label.empty()) choice.label = claim("--label", finder.one("--label", o.label));
  if (!o.weights.empty()) choice.weights = claim("--weights", finder.one("--weights", o.weights));
  const Places ignored = finder.several("--ignore", o.ignored);
  for (const Index place : ignored) uses[place] = uses[place] != nullptr ? uses[place] : "--ignore";

  if (!o.columns.empty()) {
    for (const Index place : finder.several("--columns", o.columns)) {
      if (std::ranges::count(ignored, place) == 0) choice.features.push_back(claim("--columns", place));
    }
  } else if (wanted && !wanted->names.empty() && finder.has_names()) {
    for (const Index place : match_names(o, finder, wanted->names))
      choice.features.push_back(claim("the model", place));
  } else {
    choice.features = free_columns(finder, columns, uses, takes_text, choice.notes);
    if (wanted && (finder.has_names() || !wanted->names.empty())) {
      choice.notes.push_back(fmt::format("{} has no names, so columns are matched by their order",
                                         finder.has_names() ? o.apply : o.table));
    }
  }
  if (choice.features.empty()) {
    const bool could_take_text = o.app == "bayes_classify" && choice.label && !takes_text;
    throw InvalidArgument(fmt::format("{}: no column of numbers is left{}{}", o.table,
                                      choice.notes.empty() ? "" : "; " + choice.notes.back(),
                                      could_take_text ? "; --model categorical takes text" : ""));
  }
  if (wanted && std::ssize(choice.features) != wanted->count) {
    throw InvalidArgument(fmt::format("{} gives {}, but the model {} has {}; choose them with --columns",
                                      o.table, counted(std::ssize(choice.features), "column"), o.apply,
                                      wanted->count));
  }
  if (!o.plotted.empty()) choice.plotted = plotted_features(o, finder, choice.features);
  return choice;
}

std::string shown(const std::string& text) {
  constexpr std::size_t most_bytes = 40;
  std::size_t length = std::min(text.size(), most_bytes);
  while (length < text.size() && length > 0 && (text[length] & 0xc0) == 0x80)
    --length;  // Within a character.
  std::string part = text.substr(0, length);
  std::ranges::replace_if(part, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return fmt::format("'{}{}'", part, length < text.size() ? "..." : "");
}

std::string describe_column(Index place, const std::string& name) {
  return fmt::format("column {}{}", place + 1, name.empty() ? "" : " (" + shown(name) + ")");
}

}  // namespace gridkeel::apps

#pragma once

// The row mechanism, as a formula sees it. A formula is a functor that takes a Row, and makes passes over it:
//
//     const float top = row.greatest([](float x) { return x; });
//     row.write(y, [=](float x) { return x - top; });
//
// A pass's function takes an element of each input, then one of each source that follows it. A source is
// anything with a Line's fetch() and is_plain(), such as row.along(weight). All of a row's threads must make
// the same passes.

#include <utility>

#include "elementwise/lines.hpp"
#include "rows/row_tensor.hpp"

namespace gridkeel::ml {

template <int Inputs, class Formula>
struct RowJob {
  Index rows, length;
  Rows inputs[Inputs];
  Formula formula;
};

/// A row of each input. Runs start where the first is aligned.
template <class T, int Inputs>
struct RowLines {
  static constexpr int count = Wide<T>::count;

  Index index, length, start;
  Line<T, count> lines[Inputs];

  GK_HD RowLines(const Rows* inputs, Index row, Index row_length)
      : RowLines(inputs, row, row_length,
                 aligned_start<count>(static_cast<const T*>(inputs[0].data) + row * inputs[0].stride)) {}

  GK_HD RowLines(const Rows* inputs, Index row, Index row_length, Index first_column)
      : index(row), length(row_length), start(first_column) {
    GK_UNROLL
    for (int i = 0; i < Inputs; ++i) lines[i] = line_of<T>(inputs[i]);
  }

  template <class Element>
  GK_HD Line<Element, count> line_of(const Rows& rows) const {
    return {{rows.data, rows.type, 1}, index * rows.stride, start};
  }
};

/// A Team is the threads that share the row. It has for_each_run(whether all lines are plain, body),
/// combine<Fold>(each thread's totals), leads(), and the type Total.
template <class T, int Inputs, class Team>
class Row {
 public:
  using Element = T;
  static constexpr int count = Wide<T>::count;

  GK_HD Row(const RowLines<T, Inputs>& lines, Team& team) : lines_(lines), team_(team) {}

  GK_HD Index index() const { return lines_.index; }
  GK_HD Index length() const { return lines_.length; }
  /// True for one thread, which writes what there is one of for the row.
  GK_HD bool leads() const { return team_.leads(); }
  /// Of the first input. Where that is overwritten, this comes before the first pass.
  GK_HD float element(Index column) const { return lines_.lines[0].first()[column]; }

  /// A parameter with an element for each column. It may have copies, `pitch` elements apart, each of which
  /// is aligned one element later than the last.
  GK_HD Line<OrFloat<T>, count> along(const Operand& parameter, Index pitch = 0) const {
    return {parameter, -lines_.start * pitch, lines_.start};
  }
  /// A source like an input, which is read from memory in each pass.
  GK_HD Line<T, count> along(const Rows& rows) const { return lines_.template line_of<T>(rows); }

  /// A float, or Floats if the function gives those.
  template <class Function, class... Sources>
  GK_HD auto sum(const Function& function, const Sources&... sources) const {
    return fold<Adding>(function, sources...);
  }

  template <class Function>
  GK_HD float greatest(const Function& function) const {
    return fold<KeepingGreatest>(function);
  }

  /// `outputs` has one for each of the function's results. One with no data is skipped.
  template <class Out = T, class Function, class... Sources>
  GK_HD void write(const Rows* outputs, const Function& function, const Sources&... sources) const {
    write_first<Out, result_count<Function, Sources...>>(outputs, function, sources...);
  }

  /// Results after the first are for a team that sums them down the columns.
  template <class Out = T, class Function, class... Sources>
  GK_HD void write(const Rows& output, const Function& function, const Sources&... sources) const {
    write_first<Out, 1>(&output, function, sources...);
  }

 private:
  template <class Out, int Written, class Function, class... Sources>
  GK_HD void write_first(const Rows* outputs, const Function& function, const Sources&... sources) const {
    Line<Out, count> targets[Written];
    bool is_plain = (sources.is_plain() && ...);
    GK_UNROLL
    for (int i = 0; i < Written; ++i) {
      targets[i] = lines_.template line_of<Out>(outputs[i]);
      is_plain = is_plain && targets[i].is_plain();
    }
    team_.for_each_run(is_plain, [&](const Place<count>& at, const Wide<T>* runs) {
      const auto values = apply(function, runs, std::make_index_sequence<Inputs>{}, sources.fetch(at)...);
      GK_UNROLL
      for (int i = 0; i < Written; ++i) targets[i].put(at, values.of[i].values);
      return values;
    });
  }

  template <class Function, std::size_t... I, class... Fetched>
  GK_HD static auto apply(const Function& function, const Wide<T>* runs, std::index_sequence<I...> /*inputs*/,
                          const Fetched&... fetched) {
    return evaluate<count>(function, runs[I]..., fetched...);
  }

  template <class Function, class... Sources>
  static constexpr int result_count =
      sizeof(apply(std::declval<Function>(), nullptr, std::make_index_sequence<Inputs>{},
                   std::declval<Sources>().fetch({})...)) /
      sizeof(Floats<count>);

  template <class Fold, class Function, class... Sources>
  GK_HD auto fold(const Function& function, const Sources&... sources) const {
    using Total = typename Team::Total;
    constexpr int results = result_count<Function, Sources...>;
    Total totals[results];
    GK_UNROLL
    for (Total& total : totals) total = Fold::neutral;
    team_.for_each_run((sources.is_plain() && ...), [&](const Place<count>& at, const Wide<T>* runs) {
      auto values = apply(function, runs, std::make_index_sequence<Inputs>{}, sources.fetch(at)...);
      GK_UNROLL
      for (int i = 0; i < results; ++i) {
        blank_overhang<Fold>(values.of[i], at);
        totals[i] = Fold::combine(totals[i], Total{fold_run<Fold>(values.of[i])});
      }
    });
    const Floats<results> combined = team_.template combine<Fold>(totals);
    if constexpr (results == 1) {
      return combined[0];
    } else {
      return combined;
    }
  }

  const RowLines<T, Inputs>& lines_;
  Team& team_;
};

}  // namespace gridkeel::ml

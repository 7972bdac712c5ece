#include <algorithm>

#include "optimize/lbfgs/free_set.hpp"
#include "optimize/lbfgs/selection.cuh"

namespace gridkeel::solvers {
namespace {

constexpr Index shortest_chunk = 32;
constexpr Index most_chunks = 512;

template <class T>
struct EntersOrLeaves {
  Path<T> path;
  double time;
  const bool* is_free;

  GK_HD bool operator()(Index i) const { return path.moves_after(i, time) != is_free[i]; }
};

struct Toggle {
  Span<const std::uint32_t> variables;
  bool* is_free;

  GK_HD void operator()(Index k) const { is_free[variables[k]] = !is_free[variables[k]]; }
};

/// An item is one entry (a, b) of one chunk's sum. Only the lower triangle is taken.
template <class T>
struct SumOuterProducts {
  Span<const Column<T>> columns;
  Span<const std::uint32_t> variables;
  const bool* is_free;
  Index length;
  double* partials;

  GK_HD void operator()(Index item) const {
    const Index size = columns.size();
    const Index a = item / size % size;
    const Index b = item % size;
    if (b > a) return;
    const Column<T> left = columns[a];
    const Column<T> right = columns[b];
    const Index begin = item / (size * size) * length;
    const Index end = detail::smaller(begin + length, variables.size());
    double sum = 0;
    for (Index k = begin; k < end; ++k) {
      const Index i = variables[k];
      const double product = static_cast<double>(left[i]) * right[i];
      sum += is_free[i] ? product : -product;
    }
    partials[item] = sum;
  }
};

struct AddChunks {
  const double* partials;
  Index size, chunks;
  double* totals;

  GK_HD void operator()(Index entry) const {
    const Index a = detail::larger(entry / size, entry % size);
    const Index b = detail::smaller(entry / size, entry % size);
    double sum = 0;
    for (Index chunk = 0; chunk < chunks; ++chunk) sum += partials[(chunk * size + a) * size + b];
    totals[entry] = sum;
  }
};

/// Room for partial sums: one matrix at least, and then at most a byte for each variable.
Index partial_count(Index variables, Index entries) {
  return entries * std::clamp(variables / (entries * Index{sizeof(double)}), Index{1}, most_chunks);
}

}  // namespace

template <class T>
FreeSet<T>::FreeSet(const Device& device, Selection& selection, Index variables, int most_columns)
    : device_(device),
      selection_(selection),
      is_free_(zeros<bool>(device, variables)),
      partials_(device, partial_count(variables, Index{most_columns} * most_columns)),
      change_(device, Index{most_columns} * most_columns) {}

template <class T>
std::vector<double> FreeSet<T>::update(const Path<T>& path, double time, Span<const Column<T>> columns) {
  const Span<const std::uint32_t> changed = selection_.where(EntersOrLeaves<T>{path, time, is_free_.data()});
  for_each(device_, changed.size(), Toggle{changed, is_free_.data()});
  if (changed.empty() || columns.empty()) return {};

  const Index entries = columns.size() * columns.size();
  const Index room = std::min(most_chunks, partials_.size() / entries);
  const Index length = std::max(shortest_chunk, detail::ceil_div(changed.size(), room));
  const Index chunks = detail::ceil_div(changed.size(), length);
  for_each(device_, chunks * entries,
           SumOuterProducts<T>{columns, changed, is_free_.data(), length, partials_.data()},
           LaunchOptions{.grain = entries});
  for_each(device_, entries, AddChunks{partials_.data(), columns.size(), chunks, change_.data()});
  return download(device_, change_.span().first(entries));
}

template class FreeSet<float>;
template class FreeSet<double>;

}  // namespace gridkeel::solvers

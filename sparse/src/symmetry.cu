#include "symmetry.hpp"

#include <limits>

#include "gridkeel/core/random.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "instantiate.hpp"
#include "pattern.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

template <class T>
struct MeasureEntry {
  CsrView<T> csr;
  Span<const std::uint32_t> rows;

  GK_HD T at(Index row, Index column) const {
    const Index end = csr.row_offsets[row + 1];
    const Index k = lower_bound(csr.column_indices.data(), csr.row_offsets[row], end, column);
    return k < end && csr.column_indices[k] == column ? csr.values[k] : T(0);
  }

  GK_HD Asymmetry operator()(Index k) const {
    const Index i = rows[k];
    const Index j = csr.column_indices[k];
    const auto entry = detail::widen(csr.values[k]);
    const auto mirror = conj(detail::widen(at(j, i)));
    if (entry == mirror) return {};
    // Against the diagonal too, or rounding would count in an entry that is what a cancellation left.
    const double scale = detail::larger(detail::larger(magnitude(entry), magnitude(mirror)),
                                        std::sqrt(magnitude(at(i, i))) * std::sqrt(magnitude(at(j, j))));
    const double size = magnitude(entry - mirror) / scale;
    return size > 0 ? Asymmetry{i, j, size} : Asymmetry{};
  }
};

/// The larger, or the earlier of two equals.
struct Worse {
  GK_HD Asymmetry operator()(const Asymmetry& a, const Asymmetry& b) const {
    if (a.size != b.size) return a.size > b.size ? a : b;
    return a.row < b.row || (a.row == b.row && a.column < b.column) ? a : b;
  }
};

template <class T>
struct FillProbes {
  Span<T> u, v;

  GK_HD void operator()(Index i) const {
    const RandomBits bits = philox(0, i);
    u[i] = T(2 * uniform_float(bits.word[0]) - 1);
    v[i] = T(2 * uniform_float(bits.word[1]) - 1);
  }
};

}  // namespace

template <class T>
Asymmetry largest_asymmetry(const Device& device, const CsrArrays<T>& csr) {
  const auto rows = rows_of_entries(device, csr.row_offsets.span(), csr.values.size());
  return transform_reduce(device, rows.size(), Asymmetry{}, Worse{}, MeasureEntry<T>{csr.view(), rows});
}

template <class T>
bool seems_hermitian(const LinearOperator<T>& a, Span<T> u, Span<T> v, Span<T> product) {
  // Each side's rounding error is some units of |A v|. In double, that of the long sums comes on top.
  constexpr double rounding =
      8 * std::numeric_limits<RealOf<T>>::epsilon() + 1000 * std::numeric_limits<double>::epsilon();
  const Device& device = a.device();
  for_each(device, u.size(), FillProbes<T>{u, v});
  a.apply(v, product);
  const auto one_way = dot(device, u, product);
  a.apply(u, product);
  return std::abs(one_way - dot(device, product, v)) <= rounding * norm(device, product);
}

#define GK_INSTANTIATE(T)                                                   \
  template Asymmetry largest_asymmetry(const Device&, const CsrArrays<T>&); \
  template bool seems_hermitian(const LinearOperator<T>&, Span<T>, Span<T>, Span<T>)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

#include "matrix_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/statistics.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "input.hpp"
#include "instantiate.hpp"

namespace gridkeel::sparse {
namespace {

// cuSPARSE's repeatable algorithms have been the slower in both formats, on every kind of matrix measured.
Engine choose_engine(const Device& device, const MatrixOptions& options) {
  if (options.engine != Engine::cusparse) return Engine::gridkeel;
  if (device.backend() != Backend::cuda) {
    throw Unavailable(fmt::format("cuSPARSE needs a GPU, and the device is the {}", device.name()));
  }
  if (options.format != Format::automatic && options.format != Format::csr && options.format != Format::coo) {
    throw InvalidArgument(
        fmt::format("the cuSPARSE engine takes the format csr or coo, not {}", to_string(options.format)));
  }
  return Engine::cusparse;
}

// Sliced ELL moves the fewest bytes in the fewest launches, unless it is mostly padding, or the one thread
// that sums the longest row would finish long after the rest.
Format choose_format(const Device& device, Engine engine, Index entries, const RowLengths& lengths) {
  constexpr Index harmless_padding = Index{1} << 18;
  constexpr Index harmless_length = 96;
  constexpr Index threads_at_once = Index{1} << 17;
  if (device.backend() == Backend::cpu || engine == Engine::cusparse) return Format::csr;
  const bool little_padding = lengths.sliced_slots <= entries + entries / 4 + harmless_padding;
  const bool no_long_row = lengths.longest <= std::max(harmless_length, entries / threads_at_once);
  return little_padding && no_long_row ? Format::sell : Format::csr;
}

}  // namespace

template <class T>
MatrixState<T>::MatrixState(Device on, const Places& places, const MatrixOptions& options)
    : device(std::move(on)),
      rows(places.rows),
      columns(places.columns),
      engine(choose_engine(device, options)) {
  store(places, options.format);
}

template <class T>
template <class Int>
MatrixState<T>::MatrixState(Device on, const CsrView<T, Int>& borrowed, const MatrixOptions& options)
    : device(std::move(on)),
      rows(borrowed.rows),
      columns(borrowed.columns),
      nonzeros(borrowed.column_indices.size()),
      engine(choose_engine(device, options)),
      borrowed_values_(borrowed.values) {
  if (options.format != Format::automatic && options.format != Format::csr) {
    throw InvalidArgument(fmt::format("a borrowed matrix stays csr; construct a Matrix to copy it into {}",
                                      to_string(options.format)));
  }
  check_csr(device, rows, columns, borrowed.row_offsets, borrowed.column_indices);
  detail::check_span(device, borrowed.values, nonzeros, "values");
  storage = make_borrowed_csr(device, borrowed, engine);
}

template <class T>
void MatrixState<T>::store(const Places& places, Format wanted) {
  Pattern pattern = assemble(device, places);
  nonzeros = pattern.entries();
  const RowLengths lengths = measure_rows(device, pattern);
  format = wanted == Format::automatic ? choose_format(device, engine, nonzeros, lengths) : wanted;
  if (format == Format::csr) {
    storage = make_csr<T>(device, pattern, engine);
  } else if (format == Format::sell) {
    if (wanted == Format::sell) review_padding(lengths.sliced_slots, lengths.longest);
    storage = make_sliced_ell<T>(device, pattern);
  } else if (format == Format::ell) {
    review_padding(rows * lengths.longest, lengths.longest);
    storage = make_hybrid<T>(device, pattern, engine, lengths.longest);
  } else {
    const Index width = format == Format::hyb ? hybrid_width(device, pattern, lengths.longest) : 0;
    storage = make_hybrid<T>(device, pattern, engine, width);
  }
  value_map_ = std::move(pattern.value_map);
}

template <class T>
void MatrixState<T>::review_padding(Index slots, Index longest_row) {
  constexpr Index tolerable_ratio = 4;
  constexpr Index harmless_slots = Index{1} << 16;
  if (slots <= tolerable_ratio * nonzeros || slots <= harmless_slots) return;
  const double bytes = static_cast<double>(slots) * (sizeof(T) + sizeof(std::int32_t));
  const std::string padding = fmt::format(
      "{} pads {} entries to {:.0f} times as many, {}, because a row has {}", to_string(format), nonzeros,
      static_cast<double>(slots) / static_cast<double>(nonzeros), detail::describe_bytes(bytes), longest_row);
  const auto available = static_cast<double>(device.available_memory());
  if (bytes > available) {
    throw OutOfMemory(fmt::format("{}, and {} has {} left; use csr or hyb", padding, device.name(),
                                  detail::describe_bytes(available)));
  }
  warnings.push_back(padding + "; csr or hyb would suit it better");
}

template <class T>
void MatrixState<T>::multiply(const Product<T>& product, Operation operation) {
  if (product.alpha == T(0)) {
    product.beta == T(0) ? set_zero(device, product.y) : scale(device, product.beta, product.y);
  } else if (operation == Operation::plain) {
    storage->multiply(product);
  } else {
    flipped(operation == Operation::adjoint && !std::is_floating_point_v<T>).storage->multiply(product);
  }
}

// Scattering with atomics would need no copy, but is slower and gives other bits on every run.
template <class T>
MatrixState<T>& MatrixState<T>::flipped(bool conjugate) {
  std::unique_ptr<MatrixState>& copy = flipped_[conjugate ? 1 : 0];
  if (!copy) {
    Entries<T> entries = read();
    const Places places{columns, rows, std::move(entries.places.column), std::move(entries.places.row)};
    auto made = std::make_unique<MatrixState>(device, places, MatrixOptions{.engine = engine});
    made->set_values(entries.values, conjugate);
    copy = std::move(made);
  }
  if (borrowed_values_) copy->set_values(*borrowed_values_, conjugate);
  return *copy;
}

template <class T>
void MatrixState<T>::set_values(Span<const T> values, bool conjugate) {
  if (borrowed_values_) {
    throw InvalidArgument(
        "set_values: a borrowed matrix reads the caller's array, so write the values there");
  }
  detail::check_span(device, values, value_map_.given, "values");
  Buffer<T> by_entry(device, flipped_[0] || flipped_[1] ? nonzeros : 0);
  known_hermitian = false;
  storage->write_values(value_map_.of(values, conjugate));
  if (by_entry.empty()) return;
  storage->read({}, {}, by_entry);
  for (const int i : {0, 1}) {
    if (flipped_[i]) flipped_[i]->set_values(by_entry, i == 1);
  }
}

template <class T>
Entries<T> MatrixState<T>::read() const {
  Entries<T> entries{{rows, columns, {device, nonzeros}, {device, nonzeros}}, {device, nonzeros}};
  storage->read(entries.places.row, entries.places.column, entries.values);
  return entries;
}

template <class T>
Index MatrixState<T>::bytes() const {
  Index total =
      storage->bytes() + Index{sizeof(std::int32_t)} * (value_map_.order.size() + value_map_.starts.size());
  for (const auto& copy : flipped_) total += copy ? copy->bytes() : 0;
  return total;
}

#define GK_INSTANTIATE(T)                                                                              \
  template class MatrixState<T>;                                                                       \
  template MatrixState<T>::MatrixState(Device, const CsrView<T, std::int32_t>&, const MatrixOptions&); \
  template MatrixState<T>::MatrixState(Device, const CsrView<T, std::int64_t>&, const MatrixOptions&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

#pragma once

// Tensors of any element type and layout, whose values the tests see in double.

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "gridkeel/ml/tensor.hpp"
#include "support/kernels.hpp"

namespace gridkeel::testing {

using Type = ml::ElementType;
using Extents = std::vector<Index>;
using Values = std::vector<double>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

const char* name_of(Type type);
Index bytes_of(Type type);
/// The largest relative error of rounding to a normal number of the type.
double unit_roundoff(Type type);
/// Half the gap between the type's numbers around `value`.
double rounding_error(Type type, double value);
/// The type's nearest number, by the format's definition.
double rounded(Type type, double value);

Index count_of(const Extents& extents);
Extents extents_of(const ml::ConstTensorView& view);
Extents strides_of(const ml::ConstTensorView& view);
Values magnitudes(Values values);
/// The transpose of a matrix that is stored by rows.
Values transposed(const Values& matrix, Index rows, Index columns);
/// Block `index` of those of `size` values.
Values block_of(const Values& values, Index index, Index size);

/// The same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  Index between(Index least, Index most) {
    return least + static_cast<Index>(engine_() % (most - least + 1));
  }
  bool coin() { return between(0, 1) == 1; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[between(0, std::ssize(choices) - 1)];
  }
  Values uniform(Index count, double least = -1, double most = 1);
  Values whole(Index count, Index least, Index most);

 private:
  std::mt19937_64 engine_;
};

enum class Spacing : std::uint8_t {
  packed,
  aligned,  ///< Rows are padded to the next multiple of 16 bytes.
  shifted,  ///< The same, from one element past an aligned address.
  padded,   ///< Every axis is padded to an odd stride.
  spread,   ///< No axis has stride 1.
  sparse,   ///< No axis has stride 1, and every stride is a multiple of 16 bytes.
};

inline const std::vector<Spacing> all_spacings{Spacing::packed, Spacing::aligned, Spacing::shifted,
                                               Spacing::padded, Spacing::spread,  Spacing::sparse};

struct Layout {
  Spacing spacing = Spacing::aligned;
  /// Two axes that change places in memory. Axis -1 is the last.
  int first = 0, second = 0;
  /// An axis of stride 0.
  std::optional<int> repeated = {};
  /// Moves the whole tensor by so many elements.
  Index shift = 0;
};

/// With the last two axes exchanged, or not.
inline Layout matrix_layout(Spacing spacing, bool by_columns) { return {spacing, by_columns ? -2 : -1, -1}; }

std::ostream& operator<<(std::ostream& stream, const Layout& layout);

/// Owns a tensor on a device. The memory around and between its elements holds NaN, or -1 for integers.
class Tensor {
 public:
  /// `values` are in C order, and are rounded to the type. Without them every element is NaN.
  Tensor(const Device& device, Type type, const Extents& extents, const Values& values = {},
         const Layout& layout = {});

  const ml::TensorView& view() const { return view_; }
  const Extents& extents() const { return extents_; }
  /// What the elements held at first, in C order.
  Values values() const { return decode(image_); }
  /// What they hold now. Checks that nothing else was written.
  Values read() const;
  std::vector<std::uint8_t> bytes() const { return download(memory_); }
  bool untouched() const { return bytes() == image_; }

 private:
  Values decode(const std::vector<std::uint8_t>& image) const;

  Type type_;
  Extents extents_, strides_;
  /// The first element's place in bytes.
  Index start_;
  std::vector<std::uint8_t> image_;
  Buffer<std::uint8_t> memory_;
  ml::TensorView view_;
};

/// Exact values, and how far from each a result may lie before it is rounded to its type.
struct Expected {
  Values values, errors;
};

/// Allows one rounding to `type` on top of the errors. Infinity and NaN must be met exactly.
void check_close(const char* what, const Values& actual, const Expected& expected, Type type);
/// NaN equals NaN.
void check_equal(const Values& actual, const Values& expected);
bool all_finite(const Values& values);

/// The call must throw InvalidArgument with all the words in its message, in either case.
void check_refused(const std::function<void()>& call, const std::vector<std::string>& words);
/// The same view, said to lie in another memory space.
ml::TensorView in_other_space(const ml::TensorView& view);
/// The same memory under other extents and strides.
ml::TensorView reshaped(const ml::TensorView& view, const Extents& extents, const Extents& strides = {});

inline bool is_gpu(const Device& device) { return device.backend() == Backend::cuda; }

/// A GPU, which has many kernels, runs every case. A CPU runs one in `share`, drawn at random.
template <class Case>
std::vector<Case> thinned(const Device& device, const std::vector<Case>& cases, Index share) {
  if (is_gpu(device)) return cases;
  Random random(static_cast<std::uint64_t>(device.space().kind));
  std::vector<Case> kept;
  for (Index first = 0; first < std::ssize(cases); first += share) {
    kept.push_back(cases[random.between(first, std::min<Index>(first + share, std::ssize(cases)) - 1)]);
  }
  return kept;
}

}  // namespace gridkeel::testing

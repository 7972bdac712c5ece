#pragma once

// Tensors [batch, channels, ...] in any layout, and what the tests of convolution and pooling share.

#include "dense/tensors.hpp"

namespace gridkeel::testing {

inline const std::vector<Type> layer_types{Type::float32, Type::float16, Type::bfloat16};

struct Arrangement {
  bool channels_last = true;
  Spacing spacing = Spacing::packed;
  /// Whether the batch changes places in memory with the next slowest axis.
  bool batch_second = false;
};

Arrangement random_arrangement(Random& random);
std::ostream& operator<<(std::ostream& stream, const Arrangement& arrangement);

/// A Tensor whose channels may lie last in memory. Its values are always in PyTorch's order.
class Planes {
 public:
  Planes(const Device& device, Type type, const Extents& extents, const Values& values = {},
         const Arrangement& arrangement = {});

  const ml::TensorView& view() const { return view_; }
  /// Checks that nothing else was written.
  Values read() const;
  bool untouched() const { return stored_.untouched(); }

 private:
  bool channels_last_;
  Tensor stored_;
  ml::TensorView view_;
};

/// Of a list that has an entry for each axis, or one for all.
inline Index entry(const Extents& list, std::size_t axis) { return list[list.size() == 1 ? 0 : axis]; }
/// [first, second, plane...]
Extents with_plane(Index first, Index second, Extents plane);
Values all_rounded(Type type, Values values);
double dot(const Values& a, const Values& b);

}  // namespace gridkeel::testing

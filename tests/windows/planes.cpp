#include "windows/planes.hpp"

#include <algorithm>
#include <numeric>

namespace gridkeel::testing {
namespace {

Extents channels_moved_last(Extents extents) {
  std::rotate(extents.begin() + 1, extents.begin() + 2, extents.end());
  return extents;
}

Extents channels_moved_back(Extents extents) {
  std::rotate(extents.begin() + 1, extents.end() - 1, extents.end());
  return extents;
}

/// Transposes each of `count` matrices with so many rows.
Values each_transposed(const Values& values, Index count, Index rows) {
  Values result;
  if (values.empty()) return result;
  result.reserve(values.size());
  const Index size = std::ssize(values) / count;
  for (Index i = 0; i < count; ++i) {
    const Values matrix = transposed(block_of(values, i, size), rows, size / rows);
    result.insert(result.end(), matrix.begin(), matrix.end());
  }
  return result;
}

}  // namespace

Arrangement random_arrangement(Random& random) {
  return {random.between(0, 2) > 0, random.coin() ? Spacing::packed : random.pick(all_spacings),
          random.between(0, 4) == 0};
}

std::ostream& operator<<(std::ostream& stream, const Arrangement& arrangement) {
  return stream << (arrangement.channels_last ? "channels last, " : "channels first, ")
                << Layout{arrangement.spacing, 0, arrangement.batch_second ? 1 : 0};
}

Planes::Planes(const Device& device, Type type, const Extents& extents, const Values& values,
               const Arrangement& arrangement)
    : channels_last_(arrangement.channels_last),
      stored_(device, type, channels_last_ ? channels_moved_last(extents) : extents,
              channels_last_ ? each_transposed(values, extents[0], extents[1]) : values,
              {arrangement.spacing, 0, arrangement.batch_second ? 1 : 0}),
      view_(channels_last_
                ? reshaped(stored_.view(), extents, channels_moved_back(strides_of(stored_.view())))
                : stored_.view()) {}

Values Planes::read() const {
  if (!channels_last_) return stored_.read();
  const Extents& extents = stored_.extents();
  return each_transposed(stored_.read(), extents[0], count_of({extents.begin() + 1, extents.end() - 1}));
}

Extents with_plane(Index first, Index second, Extents plane) {
  plane.insert(plane.begin(), {first, second});
  return plane;
}

Values all_rounded(Type type, Values values) {
  for (double& value : values) value = rounded(type, value);
  return values;
}

double dot(const Values& a, const Values& b) {
  REQUIRE(a.size() == b.size());
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace gridkeel::testing

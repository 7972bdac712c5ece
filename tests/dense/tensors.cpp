#include "dense/tensors.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <numeric>

#include "gridkeel/core/error.hpp"

namespace gridkeel::testing {
namespace {

/// NaN in every floating-point type.
constexpr std::uint8_t blank = 0xff;
constexpr Index guard_bytes = 256;

struct Format {
  const char* name;
  Index bytes;
  void (*store)(double, std::uint8_t*);
  double (*load)(const std::uint8_t*);
  int digits, least_exponent;
  double largest;
};

template <class T, class Wide = T>
constexpr Format format(const char* name, int digits = 0, int least_exponent = 0, double largest = 0) {
  const auto store = [](double value, std::uint8_t* place) {
    const T element(static_cast<Wide>(value));
    std::memcpy(place, &element, sizeof element);
  };
  const auto load = [](const std::uint8_t* place) {
    T element;
    std::memcpy(&element, place, sizeof element);
    return static_cast<double>(element);
  };
  return {name, sizeof(T), store, load, digits, least_exponent, largest};
}

const Format& format_of(Type type) {
  static constexpr Format formats[] = {
      format<float>("float32", 24, -126, 0x1.fffffep127),
      format<double>("float64", 53, -1022, std::numeric_limits<double>::max()),
      format<Half, float>("float16", 11, -14, 65504),
      format<BFloat16, float>("bfloat16", 8, -126, 0x1.fep127),
      format<Float8E4M3, float>("float8_e4m3", 4, -6, 448),
      format<Float8E5M2, float>("float8_e5m2", 3, -14, 57344),
      format<std::int32_t>("int32"),
      format<std::int64_t>("int64"),
      format<std::int8_t>("int8")};
  return formats[static_cast<int>(type)];
}

/// The exponent of the gap between the format's numbers around `value`.
int last_place(const Format& format, double value) {
  const int exponent = value == 0 ? format.least_exponent : std::ilogb(value);
  return std::max(exponent, format.least_exponent) - format.digits + 1;
}

Extents strides_for(Type type, const Extents& extents, const Layout& layout) {
  const int rank = static_cast<int>(extents.size());
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (rank > 1) std::swap(order[(layout.first + rank) % rank], order[(layout.second + rank) % rank]);

  const Index line = 16 / bytes_of(type);
  const bool aligned = layout.spacing == Spacing::aligned || layout.spacing == Spacing::shifted;
  Extents strides(rank);
  Index stride = layout.spacing == Spacing::spread ? 3 : layout.spacing == Spacing::sparse ? line : 1;
  for (int place = rank - 1; place >= 0; --place) {
    const int axis = order[place];
    if (layout.repeated == axis) continue;
    strides[axis] = stride;
    stride *= std::max<Index>(extents[axis], 1);
    if (aligned) stride = (stride / line + 1) * line;
    if (layout.spacing == Spacing::padded) stride += 1 + stride % 2;
  }
  return strides;
}

/// Blank memory for a tensor. The checked device needs no guard at the end, where it has a page that faults.
std::vector<std::uint8_t> blank_image(const Device& device, Type type, const Extents& extents,
                                      const Extents& strides, Index start) {
  Index reach = 0;
  if (count_of(extents) > 0) {
    reach = 1;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) reach += (extents[axis] - 1) * strides[axis];
  }
  const bool faults = device.space().kind == MemorySpace::Kind::checked_cpu && reach > 0;
  return std::vector<std::uint8_t>(start + reach * bytes_of(type) + (faults ? 0 : guard_bytes), blank);
}

/// Calls visit(offset) for each element, in C order.
template <class Visit>
void for_each_element(const Extents& extents, const Extents& strides, const Visit& visit,
                      std::size_t axis = 0, Index offset = 0) {
  if (extents.empty()) return visit(offset);
  const Index extent = extents[axis], stride = strides[axis];
  if (axis + 1 == extents.size()) {
    for (Index i = 0; i < extent; ++i) visit(offset + i * stride);
  } else {
    for (Index i = 0; i < extent; ++i)
      for_each_element(extents, strides, visit, axis + 1, offset + i * stride);
  }
}

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

std::string in_lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

const char* name_of(Type type) { return format_of(type).name; }
Index bytes_of(Type type) { return format_of(type).bytes; }
double unit_roundoff(Type type) { return std::ldexp(1.0, -format_of(type).digits); }
double rounding_error(Type type, double value) { return std::ldexp(0.5, last_place(format_of(type), value)); }

double rounded(Type type, double value) {
  const Format& format = format_of(type);
  if (std::isfinite(value)) {
    const int place = last_place(format, value);
    value = std::ldexp(std::nearbyint(std::ldexp(value, -place)), place);
  }
  if (std::abs(value) > format.largest) {
    return std::copysign(format.bytes == 1 ? format.largest : infinity, value);
  }
  return value;
}

Index count_of(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), Index{1}, std::multiplies<>());
}

Extents extents_of(const ml::ConstTensorView& view) {
  Extents extents(view.rank());
  for (int axis = 0; axis < view.rank(); ++axis) extents[axis] = view.extent(axis);
  return extents;
}

Extents strides_of(const ml::ConstTensorView& view) {
  Extents strides(view.rank());
  for (int axis = 0; axis < view.rank(); ++axis) strides[axis] = view.stride(axis);
  return strides;
}

Values magnitudes(Values values) {
  for (double& value : values) value = std::abs(value);
  return values;
}

Values transposed(const Values& matrix, Index rows, Index columns) {
  Values result(matrix.size());
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) result[j * rows + i] = matrix[i * columns + j];
  }
  return result;
}

Values block_of(const Values& values, Index index, Index size) {
  return {values.begin() + index * size, values.begin() + (index + 1) * size};
}

Values Random::uniform(Index count, double least, double most) {
  Values values(count);
  for (double& value : values)
    value = least + (most - least) * 0x1p-53 * static_cast<double>(engine_() >> 11);
  return values;
}

Values Random::whole(Index count, Index least, Index most) {
  Values values(count);
  for (double& value : values) value = static_cast<double>(between(least, most));
  return values;
}

std::ostream& operator<<(std::ostream& stream, const Layout& layout) {
  constexpr const char* names[] = {"packed", "aligned", "shifted", "padded", "spread", "sparse"};
  stream << names[static_cast<int>(layout.spacing)];
  if (layout.first != layout.second) stream << " exchanging " << layout.first << " and " << layout.second;
  if (layout.repeated) stream << " repeating " << *layout.repeated;
  if (layout.shift != 0) stream << " moved by " << layout.shift;
  return stream;
}

Tensor::Tensor(const Device& device, Type type, const Extents& extents, const Values& values,
               const Layout& layout)
    : type_(type),
      extents_(extents),
      strides_(strides_for(type, extents, layout)),
      start_(guard_bytes + (layout.shift + (layout.spacing == Spacing::shifted ? 1 : 0)) * bytes_of(type)),
      image_(blank_image(device, type, extents, strides_, start_)),
      memory_(device, std::ssize(image_)),
      view_(memory_.data() + start_, type, device.space(), extents, strides_) {
  if (!values.empty()) {
    REQUIRE(std::ssize(values) == count_of(extents));
    const Format& format = format_of(type);
    const double* next = values.data();
    std::uint8_t* first = image_.data() + start_;
    for_each_element(extents, strides_, [&](Index at) { format.store(*next++, first + at * format.bytes); });
  }
  upload(device, image_, memory_);
}

Values Tensor::decode(const std::vector<std::uint8_t>& image) const {
  const Format& format = format_of(type_);
  Values values(count_of(extents_));
  double* next = values.data();
  const std::uint8_t* first = image.data() + start_;
  for_each_element(extents_, strides_, [&](Index at) { *next++ = format.load(first + at * format.bytes); });
  return values;
}

Values Tensor::read() const {
  std::vector<std::uint8_t> image = bytes();
  Values values = decode(image);
  const Index size = bytes_of(type_);
  std::uint8_t* first = image.data() + start_;
  for_each_element(extents_, strides_, [&](Index at) { std::memset(first + at * size, blank, size); });
  const bool padding_is_untouched = image == std::vector<std::uint8_t>(image.size(), blank);
  CHECK(padding_is_untouched);
  return values;
}

void check_close(const char* what, const Values& actual, const Expected& expected, Type type) {
  REQUIRE(actual.size() == expected.values.size());
  REQUIRE(actual.size() == expected.errors.size());
  const auto tolerance = [&](std::size_t i) {
    const double size = std::abs(expected.values[i]) + expected.errors[i];
    return std::isfinite(size) ? expected.errors[i] + rounding_error(type, size) : 0;
  };
  Index wrong_elements = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::abs(actual[i] - expected.values[i]) <= tolerance(i) || same(actual[i], expected.values[i]))
      continue;
    if (wrong_elements++ == 0) first = i;
  }
  if (wrong_elements > 0) {
    UNSCOPED_INFO(what << ": element " << first << " of " << actual.size() << " is " << actual[first]
                       << ", which is " << actual[first] - expected.values[first] << " from "
                       << expected.values[first] << " where " << tolerance(first) << " is allowed");
  }
  CHECK(wrong_elements == 0);
}

void check_equal(const Values& actual, const Values& expected) {
  REQUIRE(actual.size() == expected.size());
  const auto [found, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin(), same);
  const bool equal = found == actual.end();
  if (!equal) UNSCOPED_INFO("element " << found - actual.begin() << " is " << *found << ", not " << *wanted);
  CHECK(equal);
}

bool all_finite(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

void check_refused(const std::function<void()>& call, const std::vector<std::string>& words) {
  CAPTURE(words);
  try {
    call();
    FAIL_CHECK("the call was not refused");
  } catch (const InvalidArgument& error) {
    const std::string message = in_lower_case(error.what());
    for (const std::string& word : words) CHECK_THAT(message, ContainsSubstring(in_lower_case(word)));
  }
}

ml::TensorView in_other_space(const ml::TensorView& view) {
  return {view.data(), view.type(), {MemorySpace::Kind::cuda, 7}, extents_of(view), strides_of(view)};
}

ml::TensorView reshaped(const ml::TensorView& view, const Extents& extents, const Extents& strides) {
  return {view.data(), view.type(), view.space(), extents, strides};
}

}  // namespace gridkeel::testing

#include "tensor/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gridkeel/core/error.hpp"
#include "tensor/overlap.hpp"
#include "tensor/scratch.hpp"

namespace gridkeel::ml {

Named Named::unless(const ConstTensorView& output) const {
  bool is_same = tensor != nullptr && tensor->data() == output.data() && tensor->space() == output.space() &&
                 extents_of(*tensor) == extents_of(output);
  for (int axis = 0; is_same && axis < output.rank(); ++axis)
    is_same = output.extent(axis) == 1 || tensor->stride(axis) == output.stride(axis);
  return is_same ? Named(name, {}) : *this;
}

std::string describe(const Named& argument) {
  return fmt::format("{} [{}]", argument.name, fmt::join(extents_of(*argument.tensor), ", "));
}

std::string_view name_of(ElementType type) {
  switch (type) {
    case ElementType::float32:
      return "float32";
    case ElementType::float64:
      return "float64";
    case ElementType::float16:
      return "float16";
    case ElementType::bfloat16:
      return "bfloat16";
    case ElementType::float8_e4m3:
      return "float8_e4m3";
    case ElementType::float8_e5m2:
      return "float8_e5m2";
    case ElementType::int32:
      return "int32";
    case ElementType::int64:
      return "int64";
    case ElementType::int8:
      return "int8";
  }
  return "an unknown type";
}

void TensorChecks::refuse(std::string_view problem) const {
  throw InvalidArgument(fmt::format("{}: {}", function_, problem));
}

void TensorChecks::memory(std::initializer_list<Named> inputs, std::initializer_list<Named> outputs) const {
  for (const auto& group : {inputs, outputs}) {
    for (const Named& argument : group) {
      const ConstTensorView* tensor = argument.tensor;
      if (tensor == nullptr) continue;
      try {
        detail::check_memory(*device_, tensor->space(), tensor->data(), tensor->size(),
                             bytes_of(tensor->type()), argument.name);
      } catch (const InvalidArgument& error) {
        refuse(error.what());
      }
      for (const Named& output : outputs) {
        if (&output != &argument && output.tensor != nullptr && overlap(*output.tensor, *tensor)) {
          refuse(fmt::format("{} and {} overlap in memory", describe(output), describe(argument)));
        }
      }
    }
  }
  for (const Named& output : outputs) {
    if (output.tensor == nullptr || has_nested_axes(*output.tensor)) continue;
    refuse(fmt::format("{} is written, but with the strides [{}] its axes overlap", describe(output),
                       fmt::join(strides_of(*output.tensor), ", ")));
  }
}

void TensorChecks::type(const Named& argument, std::initializer_list<ElementType> allowed) const {
  if (argument.tensor == nullptr || std::ranges::count(allowed, argument.tensor->type()) > 0) return;
  std::vector<std::string_view> names;
  for (const ElementType each : allowed) {
    if (std::ranges::count(names, name_of(each)) == 0) names.push_back(name_of(each));
  }
  refuse(fmt::format("{} holds {} where {} is expected", argument.name, name_of(argument.tensor->type()),
                     fmt::join(names, " or ")));
}

void TensorChecks::layer_type(const Named& argument) const {
  type(argument, {ElementType::float32, ElementType::float16, ElementType::bfloat16});
}

void TensorChecks::float_type(const Named& argument) const {
  using enum ElementType;
  type(argument, {float64, float32, float16, bfloat16, float8_e4m3, float8_e5m2});
}

void TensorChecks::rank(const Named& argument, int least, int most, std::string_view axes) const {
  if (argument.tensor == nullptr || (argument.tensor->rank() >= least && argument.tensor->rank() <= most))
    return;
  refuse(fmt::format("{} must be {}", describe(argument), axes));
}

void TensorChecks::shape(const Named& argument, const std::vector<Index>& expected) const {
  if (argument.tensor == nullptr || extents_of(*argument.tensor) == expected) return;
  refuse(fmt::format("{} must be [{}]", describe(argument), fmt::join(expected, ", ")));
}

void TensorChecks::alike(const Named& argument, const ConstTensorView& model) const {
  type(argument, {model.type()});
  shape(argument, extents_of(model));
}

void TensorChecks::parameter_type(const Named& argument, ElementType model) const {
  type(argument, {model, ElementType::float32});
}

void TensorChecks::parameter(const Named& argument, ElementType model,
                             const std::vector<Index>& expected) const {
  parameter_type(argument, model);
  shape(argument, expected);
}

void TensorChecks::indices(const Named& argument, const std::vector<Index>& expected) const {
  type(argument, {ElementType::int32, ElementType::int64});
  shape(argument, expected);
}

void TensorChecks::one_element(const Named& argument) const {
  if (argument && argument.tensor->size() != 1)
    refuse(fmt::format("{} must have one element", describe(argument)));
}

void TensorChecks::broadcasts(const Named& argument, const Named& model) const {
  if (!argument) return;
  bool fits = argument.tensor->rank() <= model.tensor->rank();
  for (int axis = -1; fits && axis >= -argument.tensor->rank(); --axis)
    fits = argument.tensor->extent(axis) == 1 || argument.tensor->extent(axis) == model.tensor->extent(axis);
  if (!fits) refuse(fmt::format("{} does not broadcast to {}", describe(argument), describe(model)));
}

void TensorChecks::within(std::string_view name, double value, double least, double most) const {
  finite(name, value);
  if (value < least) refuse(fmt::format("{} is {}, and must be at least {}", name, value, least));
  if (value > most) refuse(fmt::format("{} is {}, and must be at most {}", name, value, most));
}

void TensorChecks::finite(std::string_view name, double value) const {
  if (!std::isfinite(value)) refuse(fmt::format("{} is {}, and must be finite", name, value));
}

}  // namespace gridkeel::ml

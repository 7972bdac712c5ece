#pragma once

#include <cmath>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/views.hpp"

namespace gridkeel::ml {

/// A tensor as messages call it. One that is absent passes every check.
struct Named : MaybeTensor {
  std::string_view name;

  Named(std::string_view called, const MaybeTensor& given) : MaybeTensor(given), name(called) {}

  /// Absent if it is the output itself, for a call that can work in place.
  Named unless(const ConstTensorView& output) const;
};

/// As in "the key [2, 8, 100, 64]".
std::string describe(const Named& argument);
std::string_view name_of(ElementType type);

/// Checks of a call's tensors. Each throws InvalidArgument, which starts with the function's name.
class TensorChecks {
 public:
  TensorChecks(const Device& device, std::string_view function) : device_(&device), function_(function) {}
  /// For a call that has no memory to check.
  explicit TensorChecks(std::string_view function) : function_(function) {}

  [[noreturn]] void refuse(std::string_view problem) const;

  /// All are in the device's memory, and no output overlaps itself or another of them.
  void memory(std::initializer_list<Named> inputs, std::initializer_list<Named> outputs) const;
  void type(const Named& argument, std::initializer_list<ElementType> allowed) const;
  /// float, Half or BFloat16.
  void layer_type(const Named& argument) const;
  void float_type(const Named& argument) const;
  /// `axes` names them, as in "[m, k]".
  void rank(const Named& argument, int least, int most, std::string_view axes) const;
  void shape(const Named& argument, const std::vector<Index>& expected) const;
  /// The type and the shape of `model`.
  void alike(const Named& argument, const ConstTensorView& model) const;
  /// The model's type, or float.
  void parameter_type(const Named& argument, ElementType model) const;
  void parameter(const Named& argument, ElementType model, const std::vector<Index>& expected) const;
  /// int32 or int64.
  void indices(const Named& argument, const std::vector<Index>& expected) const;
  void one_element(const Named& argument) const;
  /// By NumPy's rule.
  void broadcasts(const Named& argument, const Named& model) const;
  /// Both bounds are allowed, and the value is finite.
  void within(std::string_view name, double value, double least, double most = HUGE_VAL) const;
  void finite(std::string_view name, double value) const;

 private:
  const Device* device_ = nullptr;
  std::string_view function_;
};

}  // namespace gridkeel::ml

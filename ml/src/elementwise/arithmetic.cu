#include "elementwise/arithmetic.hpp"

#include "elementwise/fold.cuh"
#include "elementwise/transform.cuh"
#include "gridkeel/ml/elementwise.hpp"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

struct Scaled {
  float factor;
  GK_HD float operator()(float x) const { return factor * x; }
};

struct Size {
  GK_HD float operator()(float x) const { return std::fabs(x); }
};

/// What an item with no elements leaves must be a size too.
struct KeepingGreatestSize : KeepingGreatest {
  static constexpr float neutral = 0;
};

struct Sum {
  float alpha;
  GK_HD float operator()(float a, float b) const { return a + alpha * b; }
};

/// Two multiples of a gradient.
struct SumSlopes {
  float first, second;
  GK_HD Floats<2> operator()(float gradient) const { return {first * gradient, second * gradient}; }
};

struct Times {
  GK_HD float operator()(float a, float b) const { return a * b; }
};

struct TimesSlopes {
  GK_HD Floats<2> operator()(float a, float b, float gradient) const { return {gradient * b, gradient * a}; }
};

struct Quotient {
  GK_HD float operator()(float a, float b) const { return a / b; }
};

void check_operands(const TensorChecks& check, const Named& a, const Named& b, const Named& out) {
  check.layer_type(out);
  for (const Named& operand : {a, b}) {
    check.type(operand, {out.tensor->type()});
    check.broadcasts(operand, out);
  }
}

template <class Formula>
void combine(const Device& device, std::string_view function, const Formula& formula,
             const ConstTensorView& a, const ConstTensorView& b, const TensorView& out) {
  const TensorChecks check(device, function);
  const Named first("a", a), second("b", b), result("out", out);
  check_operands(check, first, second, result);
  check.memory({first.unless(out), second.unless(out)}, {result});
  with_layer_type(out.type(), [&]<class T>(T) {
    transform<T>(device, extents_of(out), formula, {out}, as<T>(a), as<T>(b));
  });
}

}  // namespace

void sum_into(const Device& device, const ConstTensorView& from, const TensorView& to, float factor) {
  const bool is_copy =
      from.size() == to.size() && (from.type() == to.type() || from.type() == ElementType::float32);
  with_layer_type(is_copy ? to.type() : from.type(), [&]<class T>(T) {
    if (!is_copy) return fold<Adding>(device, extents_of(from), Scaled{1}, factor, {to}, as<T>(from));
    if (from.type() == to.type())
      return transform<T>(device, extents_of(from), Scaled{factor}, {to}, as<T>(from));
    transform<T>(device, extents_of(from), Scaled{factor}, {to}, as<float>(from));
  });
}

void sum_products_into(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                       const TensorView& to) {
  with_layer_type(a.type(), [&]<class T>(T) {
    if (a.size() == to.size() && a.type() == to.type())
      return transform<T>(device, extents_of(a), Times{}, {to}, as<T>(a), as<T>(b));
    fold<Adding>(device, extents_of(a), Times{}, 1, {to}, as<T>(a), as<T>(b));
  });
}

void greatest_size_into(const Device& device, const ConstTensorView& from, const TensorView& to) {
  with_layer_type(from.type(), [&]<class T>(T) {
    fold<KeepingGreatestSize>(device, extents_of(from), Size{}, 1, {to}, as<T>(from));
  });
}

void divide(const Device& device, const ConstTensorView& from, const ConstTensorView& divisor,
            const TensorView& to) {
  with_layer_type(to.type(), [&]<class T>(T) {
    transform<T>(device, extents_of(to), Quotient{}, {to}, as<float>(from), as<float>(as_scalar(divisor)));
  });
}

void add(const Device& device, const ConstTensorView& a, const ConstTensorView& b, const TensorView& out,
         double alpha) {
  TensorChecks(device, "add").finite("alpha", alpha);
  combine(device, "add", Sum{static_cast<float>(alpha)}, a, b, out);
}

void add_backward(const Device& device, const ConstTensorView& out_gradient, const PairGradients& gradients,
                  double alpha) {
  const TensorChecks check(device, "add_backward");
  const Named first("a's gradient", gradients.first), second("b's gradient", gradients.second),
      given("out's gradient", out_gradient);
  check.finite("alpha", alpha);
  check_operands(check, first, second, given);
  check.memory({given}, {first, second});
  const auto factor = static_cast<float>(alpha);
  const auto is_whole = [&](const Named& gradient) { return gradient.tensor->size() == out_gradient.size(); };
  if (first && second && (is_whole(first) || is_whole(second))) {
    const std::vector<Index> extents = extents_of(out_gradient);
    return with_layer_type(out_gradient.type(), [&]<class T>(T) {
      const auto input = as<T>(out_gradient);
      if (!is_whole(first))
        return fold<Adding, 1>(device, extents, SumSlopes{factor, 1}, 1, {second, first}, input);
      if (!is_whole(second))
        return fold<Adding, 1>(device, extents, SumSlopes{1, 1}, factor, {first, second}, input);
      transform<T>(device, extents, SumSlopes{1, factor}, {first, second}, input);
    });
  }
  if (first) sum_into(device, out_gradient, *gradients.first);
  if (second) sum_into(device, out_gradient, *gradients.second, factor);
}

void multiply(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
              const TensorView& out) {
  combine(device, "multiply", Times{}, a, b, out);
}

void multiply_backward(const Device& device, const ConstTensorView& a, const ConstTensorView& b,
                       const ConstTensorView& out_gradient, const PairGradients& gradients) {
  const TensorChecks check(device, "multiply_backward");
  const Named first("a's gradient", gradients.first), second("b's gradient", gradients.second),
      given("out's gradient", out_gradient);
  check_operands(check, {"a", a}, {"b", b}, given);
  check.alike(first, a);
  check.alike(second, b);
  check.memory({{"a", a}, {"b", b}, given}, {first, second});
  if (a.size() == out_gradient.size() && b.size() == a.size() && first && second) {
    return with_layer_type(a.type(), [&]<class T>(T) {
      transform<T>(device, extents_of(out_gradient), TimesSlopes{}, {first, second}, as<T>(a), as<T>(b),
                   as<T>(out_gradient));
    });
  }
  if (gradients.first) sum_products_into(device, out_gradient, b, *gradients.first);
  if (gradients.second) sum_products_into(device, out_gradient, a, *gradients.second);
}

}  // namespace gridkeel::ml

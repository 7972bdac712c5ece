#pragma once

// The mechanism for losses with a term for each row of two or three tensors. A formula has
//
//     inputs, which is how many
//     term(row, label)
//     write_slopes(row, label, the gradient by that term, the tensors' gradients)

#include "elementwise/arithmetic.hpp"
#include "losses/terms.hpp"
#include "rows/for_each_row.cuh"

namespace gridkeel::ml {

template <class Loss>
struct RowTerm {
  Loss loss;
  Rows labels, terms;

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    const float term = loss.term(row, labels ? labels.label(row.index()) : 0);
    if (row.leads()) terms.set(row.index(), term);
  }
};

template <class Loss>
struct RowSlopes {
  Loss loss;
  Rows labels, loss_gradient;
  float factor;
  Rows gradients[Loss::inputs];

  template <class Row>
  GK_HD void operator()(const Row& row) const {
    loss.write_slopes(row, labels ? labels.label(row.index()) : 0, factor * loss_gradient.value(row.index()),
                      gradients);
  }
};

/// A call of either pass.
class RowLossCall {
 public:
  struct Tensors {
    Named first, second, third = {"", {}};
  };

  RowLossCall(const Device& device, std::string_view function, const Tensors& inputs,
              const MaybeTensor& labels, Reduction reduction)
      : device_(device),
        check_(device, function),
        inputs_(inputs),
        labels_("the labels", labels),
        model_(*inputs.first.tensor),
        terms_(Terms::of_rows(check_, inputs.first, reduction)) {
    check_.layer_type(inputs.first);
    for (const Named& other : {inputs.second, inputs.third}) check_.alike(other, model_);
    check_.indices(labels_, terms_.extents());
  }

  const TensorChecks& check() const { return check_; }

  template <class Loss>
  void forward(const Loss& formula, const TensorView& loss) const {
    const Named result("the loss", loss);
    terms_.check(check_, result, model_.type());
    check_.memory({inputs_.first, inputs_.second, inputs_.third, labels_}, {result});
    const ScratchTensor terms = terms_.scratch(device_);
    run<Loss::inputs>(
        RowTerm<Loss>{formula, RowTensor::input(device_, labels_, 0).rows(), Terms::rows_of(terms)});
    sum_into(device_, terms.view(), terms_.broadcast(loss), terms_.factor());
  }

  template <class Loss>
  void backward(const Loss& formula, const ConstTensorView& loss_gradient, const Tensors& gradients) const {
    const Named given("the loss's gradient", loss_gradient);
    terms_.check(check_, given, model_.type());
    for (const Named& gradient : {gradients.first, gradients.second, gradients.third})
      check_.alike(gradient, model_);
    check_.memory({inputs_.first, inputs_.second, inputs_.third, labels_, given},
                  {gradients.first, gradients.second, gradients.third});
    const auto labels = RowTensor::input(device_, labels_, 0),
               upstream = RowTensor::input(device_, terms_.broadcast(loss_gradient), 0);
    const RowTensor outputs[] = {RowTensor::output(device_, gradients.first),
                                 RowTensor::output(device_, gradients.second),
                                 RowTensor::output(device_, gradients.third)};
    RowSlopes<Loss> slopes{formula, labels.rows(), upstream.rows(), terms_.factor()};
    for (int i = 0; i < Loss::inputs; ++i) slopes.gradients[i] = outputs[i].rows();
    run<Loss::inputs>(slopes);
    for (const RowTensor& output : outputs) output.deliver();
  }

 private:
  template <int Inputs, class Formula>
  void run(const Formula& formula) const {
    const auto first = RowTensor::input(device_, inputs_.first),
               second = RowTensor::input(device_, inputs_.second),
               third = RowTensor::input(device_, inputs_.third);
    with_layer_type(model_.type(), [&]<class T>(T) {
      if constexpr (Inputs == 2) {
        for_each_row<T>(device_, first.count(), first.length(), formula, first.rows(), second.rows());
      } else {
        for_each_row<T>(device_, first.count(), first.length(), formula, first.rows(), second.rows(),
                        third.rows());
      }
    });
  }

  const Device& device_;
  TensorChecks check_;
  Tensors inputs_;
  Named labels_;
  const ConstTensorView& model_;
  Terms terms_;
};

}  // namespace gridkeel::ml

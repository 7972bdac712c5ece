#include "losses/terms.hpp"

#include <fmt/format.h>

#include <utility>

namespace gridkeel::ml {

Terms::Terms(const TensorChecks& check, std::vector<Index> extents, Reduction reduction)
    : extents_(std::move(extents)), reduction_(reduction) {
  if (reduction > Reduction::batch_mean)
    check.refuse(fmt::format("there is no reduction {}", static_cast<int>(reduction)));
}

Terms Terms::of_rows(const TensorChecks& check, const Named& rows, Reduction reduction) {
  check.rank(rows, 1, ConstTensorView::max_rank, "a row, or rows [..., width]");
  std::vector<Index> extents = extents_of(*rows.tensor);
  extents.pop_back();
  return {check, std::move(extents), reduction};
}

float Terms::factor() const {
  Index divisor = 1;
  if (reduction_ == Reduction::mean) divisor = count_of(extents_);
  if (reduction_ == Reduction::batch_mean && !extents_.empty()) divisor = extents_.front();
  return divisor == 0 ? INFINITY : static_cast<float>(1 / static_cast<double>(divisor));
}

void Terms::check(const TensorChecks& check, const Named& loss, ElementType type) const {
  check.parameter_type(loss, type);
  are_reduced() ? check.one_element(loss) : check.shape(loss, extents_);
}

}  // namespace gridkeel::ml

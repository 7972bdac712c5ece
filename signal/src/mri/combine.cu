#include "gridkeel/core/launch.cuh"
#include "mri/combine.hpp"

namespace gridkeel::mri {
namespace {

using detail::widen;

struct AddProducts {
  Span<const Value> a, b;
  Span<Value> sum;

  GK_HD void operator()(Index voxel) const {
    Value total = sum[voxel];
    for (Index i = voxel; i < a.size(); i += sum.size()) total += conj(a[i]) * b[i];
    sum[voxel] = total;
  }
};

struct AddPower {
  Span<const Value> a;
  Span<double> power;

  GK_HD void operator()(Index voxel) const {
    double total = power[voxel];
    for (Index i = voxel; i < a.size(); i += power.size()) total += abs2(widen(a[i]));
    power[voxel] = total;
  }
};

struct DivideByPower {
  Span<const double> power;
  Span<Value> image;
  GK_HD void operator()(Index i) const {
    image[i] = power[i] > 0 ? Value(widen(image[i]) / power[i]) : Value(0);
  }
};

struct RootOfPower {
  Span<const double> power;
  Span<Value> image;
  GK_HD void operator()(Index i) const { image[i] = static_cast<float>(std::sqrt(power[i])); }
};

}  // namespace

void add_products(const Device& device, Span<const Value> a, Span<const Value> b, Span<Value> sum) {
  for_each(device, sum.size(), AddProducts{a, b, sum});
}

void add_power(const Device& device, Span<const Value> a, Span<double> power) {
  for_each(device, power.size(), AddPower{a, power});
}

void divide_by_power(const Device& device, Span<const double> power, Span<Value> image) {
  for_each(device, image.size(), DivideByPower{power, image});
}

void root_of_power(const Device& device, Span<const double> power, Span<Value> image) {
  for_each(device, image.size(), RootOfPower{power, image});
}

}  // namespace gridkeel::mri

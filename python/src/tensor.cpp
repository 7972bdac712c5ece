#include "tensor.hpp"

#include "bindings.hpp"
#include "gridkeel/core/detail/execution.hpp"

namespace gridkeel::python {
namespace {

Index element_bytes(ml::ElementType type) {
  using enum ml::ElementType;
  switch (type) {
    case float8_e4m3:
    case float8_e5m2:
    case int8:
      return 1;
    case float16:
    case bfloat16:
      return 2;
    case float32:
    case int32:
      return 4;
    case float64:
    case int64:
      return 8;
  }
  throw InvalidArgument("a tensor has an unknown type");
}

/// From the first element to the end of the last.
Index bytes_spanned(const ml::TensorView& view) {
  if (view.size() == 0) return 0;
  Index last = 0;
  for (int axis = 0; axis < view.rank(); ++axis) last += (view.extent(axis) - 1) * view.stride(axis);
  return (last + 1) * element_bytes(view.type());
}

ml::TensorView laid_out_as(const ml::TensorView& model, void* data, MemorySpace space) {
  std::vector<Index> extents(model.rank()), strides(model.rank());
  for (int axis = 0; axis < model.rank(); ++axis) {
    extents[axis] = model.extent(axis);
    strides[axis] = model.stride(axis);
  }
  return {data, model.type(), space, extents, strides};
}

void make_tensor(Tensor* tensor, nb::object array, std::uintptr_t address, int type,
                 std::optional<int> ordinal, const std::vector<Index>& shape,
                 const std::vector<Index>& strides) {
  auto* const data = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  const MemorySpace space = ordinal ? MemorySpace{MemorySpace::Kind::cuda, *ordinal} : MemorySpace{};
  const ml::TensorView view(data, static_cast<ml::ElementType>(type), space, shape, strides);
  if (data == nullptr && view.size() > 0) throw InvalidArgument("a tensor has no memory of its own");
  new (tensor) Tensor{std::move(array), view};
}

}  // namespace

std::optional<ml::ConstTensorView> TensorCall::input(const Tensor* tensor) {
  if (tensor == nullptr) return {};
  return input(*tensor);
}

ml::TensorView TensorCall::output(const Tensor& tensor, bool is_read) {
  const ml::TensorView view = on_device(tensor.view, is_read);
  if (stages(tensor.view)) deliveries_.push_back({view.data(), tensor.view});
  return view;
}

void TensorCall::finish() {
  for (const Delivery& delivery : deliveries_) deliver(delivery);
  if (!staged_.empty()) device().synchronize();
}

bool TensorCall::stages(const ml::TensorView& view) const {
  return view.space().kind == MemorySpace::Kind::host && device().backend() != Backend::cpu;
}

ml::TensorView TensorCall::on_device(const ml::TensorView& view, bool is_read) {
  if (!stages(view)) return view;
  Buffer<std::byte>& memory = staged_.emplace_back(device(), bytes_spanned(view));
  if (is_read) detail::copy_bytes(device(), view.data(), memory.data(), memory.size());
  return laid_out_as(view, memory.data(), device().space());
}

void TensorCall::deliver(const Delivery& delivery) const {
  const auto& [from, to] = delivery;
  const Index bytes = bytes_spanned(to);
  if (bytes == to.size() * element_bytes(to.type()))
    return detail::copy_bytes(device(), from, to.data(), bytes);
  // What lies between the elements is not ours to write.
  std::vector<std::byte> landed(bytes);
  detail::copy_bytes(device(), from, landed.data(), bytes);
  device().synchronize();
  ml::convert(Device::cpu({.threads = 1}), laid_out_as(to, landed.data(), to.space()), to);
}

void bind_tensor(nb::module_& module) {
  using nb::arg;
  nb::class_<Tensor>(module, "Tensor")
      .def("__init__", make_tensor, arg(), arg(), arg(), arg().none(), arg(), arg())
      .def_ro("array", &Tensor::array);
  module.def("transpose", [](const Context& context, const Tensor& from, const Tensor& to) {
    run_on_tensors(
        context, [&](TensorCall& call) { ml::transpose(call.device(), call.input(from), call.output(to)); });
  });
}

}  // namespace gridkeel::python

#include <nanobind/stl/shared_ptr.h>

#include <algorithm>

#include "bindings.hpp"
#include "gridkeel/core/version.hpp"

namespace gridkeel::python {

std::size_t place_among(const Names& names, const std::string& given, std::string_view option) {
  const auto* const found = std::ranges::find(names, given);
  if (found != names.end()) return found - names.begin();
  std::string message = std::string(option) + " is '" + given + "', and must be one of";
  for (const std::string_view name : names)
    (message += name == *names.begin() ? " '" : ", '").append(name) += "'";
  throw InvalidArgument(message);
}

nb::object as_plain_number(const nb::object& value, bool as_bool) {
  if (!nb::hasattr(value, "__float__") || nb::hasattr(value, "__len__")) return value;
  const nb::object whole = nb::steal(PyNumber_Long(value.ptr()));
  PyErr_Clear();
  if (!whole.is_valid() || whole.not_equal(value)) return value;
  return as_bool ? nb::bool_(whole) : whole;
}

void refuse_type(const char* option, nb::handle given) {
  throw nb::type_error(
      (std::string(option) + " cannot be " + nb::repr(given).c_str() + ": its type or range is wrong")
          .c_str());
}

std::pair<jit::Source, jit::Data> Arguments::source() const {
  jit::Data data;
  if (const auto values = array("data")) data = {values->to_vector<double>(), values->shape().at(1)};
  return {{get<std::string>("text"), get<std::string>("name")}, data};
}

namespace {

/// Each is also the built-in exception that says the same.
void bind_errors(nb::module_& module) {
  const nb::exception<Error> error(module, "Error");
  error.attr("__doc__") = "The base of the errors that the library raises.";
  const auto derived = [&]<class Kind>(const char* name, PyObject* built_in, const char* meaning) {
    nb::exception<Kind>(module, name, nb::make_tuple(error, nb::handle(built_in))).attr("__doc__") = meaning;
  };
  derived.operator()<InvalidArgument>("InvalidArgument", PyExc_ValueError,
                                      "An argument or an input file is wrong.");
  derived.operator()<OutOfMemory>("OutOfMemory", PyExc_MemoryError,
                                  "A device has too little memory left. It stays usable.");
  derived.operator()<DeviceError>("DeviceError", PyExc_RuntimeError,
                                  "The GPU, its driver or a vendor library failed.");
  derived.operator()<Unavailable>("Unavailable", PyExc_RuntimeError,
                                  "This build or this machine lacks what was asked for.");
}

std::shared_ptr<Queue> open_queue(std::optional<int> ordinal, std::optional<std::uintptr_t> stream,
                                  nb::object stream_owner) {
  CudaOptions options;
  if (stream) options.stream = reinterpret_cast<CudaStream>(*stream);  // NOLINT(performance-no-int-to-ptr)
  return std::make_shared<Queue>(std::move(stream_owner),
                                 ordinal ? Device::cuda(*ordinal, options) : Device::cpu());
}

std::optional<int> ordinal_of(const Device& device) {
  return device.backend() == Backend::cuda ? std::optional(device.space().ordinal) : std::nullopt;
}

void bind_devices(nb::module_& module) {
  using nb::arg;
  nb::class_<Array>(module, "Array").def(nb::init<nb::ndarray<nb::ro>>(), arg().noconvert());
  nb::class_<Queue>(module, "Queue")
      .def_prop_ro("name", [](const Queue& queue) { return queue.device.name(); })
      .def_prop_ro("ordinal", [](const Queue& queue) { return ordinal_of(queue.device); });
  nb::class_<Context>(module, "Context")
      .def(nb::init<std::shared_ptr<Queue>, std::optional<std::uintptr_t>>(), arg(), arg().none());
  module.def("open_queue", open_queue, arg().none(), arg().none(), arg().none());
  module.def("open_best_queue", [] { return std::make_shared<Queue>(nb::none(), Device::best()); });
  module.def("cuda_count", Device::cuda_count);
}

}  // namespace
}  // namespace gridkeel::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param, readability-identifier-naming)
  using namespace gridkeel::python;
  nb::set_leak_warnings(false);  // Other packages keep arrays and plans alive until the process ends.
  module.attr("version") = std::string(gridkeel::version());
  bind_errors(module);
  bind_devices(module);
  for (const auto bind : {bind_sparse, bind_tensor, bind_attention, bind_boxes, bind_cg, bind_gemm,
                          bind_layers, bind_minimize, bind_ml, bind_mri, bind_rope, bind_signal, bind_sim})
    bind(module);
}

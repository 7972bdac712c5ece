#pragma once

#include "arguments.hpp"

namespace gridkeel::python {

void bind_attention(nb::module_& module);
void bind_boxes(nb::module_& module);
void bind_cg(nb::module_& module);
void bind_gemm(nb::module_& module);
void bind_layers(nb::module_& module);
void bind_minimize(nb::module_& module);
void bind_ml(nb::module_& module);
void bind_mri(nb::module_& module);
void bind_rope(nb::module_& module);
void bind_signal(nb::module_& module);
void bind_sim(nb::module_& module);
void bind_sparse(nb::module_& module);
void bind_tensor(nb::module_& module);

}  // namespace gridkeel::python

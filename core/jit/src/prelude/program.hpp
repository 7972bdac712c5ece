// The translation unit that is compiled for a user's file. The kernels come first, out of reach of its
// macros.

#include "kernels.hpp"

#include "contract.hpp"

GK_KERNEL(gridkeel_describe, gridkeel_prelude::detail::Kernels<gridkeel_prelude::detail::File>::describe)
GK_KERNEL(gridkeel_evaluate, gridkeel_prelude::detail::Kernels<gridkeel_prelude::detail::File>::evaluate)
GK_KERNEL(gridkeel_finish, gridkeel_prelude::detail::Kernels<gridkeel_prelude::detail::File>::finish)

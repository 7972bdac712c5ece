#pragma once

// The problem's precision and sizes. As constants, they let the compiler unroll loops and drop range checks.

#include "call.hpp"

namespace gridkeel_prelude::detail {

using Real = GK_REAL;
constexpr Index unknowns = GK_UNKNOWNS;
constexpr Index data_rows = GK_DATA_ROWS;
constexpr Index data_columns = GK_DATA_COLUMNS;
/// How many partial derivatives a dual number carries.
constexpr int dual_width = GK_DUAL_WIDTH;

template <class A, class B>
constexpr bool is_same = false;
template <class A>
constexpr bool is_same<A, A> = true;

}  // namespace gridkeel_prelude::detail

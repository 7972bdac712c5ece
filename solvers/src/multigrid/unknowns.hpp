#pragma once

// Between a grid's arrays and vectors of its unknowns alone, which are the same unless it has Dirichlet
// nodes.

#include "poisson/equations.hpp"

namespace gridkeel::solvers {

/// The right side of the network's equations, balanced if it has to be.
template <class T>
void pack_right_side(const Device& device, const RightSide<T>& right_side, const Survey& seen, Span<T> b);

template <class T>
void pack(const Device& device, const PoissonBox& box, Span<const T> grid, Span<T> unknowns);
template <class T>
void unpack(const Device& device, const PoissonBox& box, Span<const T> unknowns, Span<T> grid);

/// For a box without Dirichlet nodes.
template <class T>
void remove_mean(const Device& device, const PoissonBox& box, Span<T> u);

}  // namespace gridkeel::solvers

#pragma once

// Objectives from C++ text, compiled while the program runs. docs/objectives.md says what the text defines.

#include <string>

#include "gridkeel/core/host_array.hpp"
#include "gridkeel/core/objective.hpp"

namespace gridkeel::jit {

/// It runs with the program's own rights, so compile only what you would build and run yourself.
struct Source {
  std::string text;
  /// What messages call it.
  std::string name = "objective";
};

/// The table that the text reads as `data`, row by row. It is copied to the device, in the objective's
/// precision.
struct Data {
  HostArray<double> values;
  Index columns = 1;
};

/// The most unknowns that are differentiated automatically. Beyond it the text must define `gradient`.
constexpr Index max_automatic_unknowns = 1000;

/// Compiles for `device`, in float or double: with NVRTC for a GPU, and with $CXX or the system's C++
/// compiler for the CPU. Throws InvalidArgument, with the line, for text that does not compile, and
/// Unavailable if there is no compiler.
///
/// The objective throws InvalidArgument if the text reads outside x or the data. Call it and its copies from
/// one thread at a time.
template <class T>
Objective<T> compile_objective(const Device& device, const Source& source, Index unknowns,
                               const Data& data = {});

}  // namespace gridkeel::jit

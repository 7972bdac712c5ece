#pragma once

// Checks a claimed minimum with values of the function alone, so that a wrong gradient cannot vouch for
// itself.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "minimize/box.hpp"
#include "minimize/objective_file.hpp"

namespace gridkeel::apps {

using PlainFunction = std::function<double(const std::vector<double>&)>;

/// A built-in function's formula, as a plain loop that shares nothing with the library's.
PlainFunction textbook_function(const std::string& name);
/// The file, compiled again for the CPU in double.
PlainFunction function_on_cpu(const ObjectiveFile& file, Index unknowns);

/// The larger of |best - f(x)| / max(1, |f(x)|) and the steepest fall of f from x, inside the box, along up
/// to 16 unknowns that the seed chooses.
double verify_minimum(const PlainFunction& f, std::vector<double> x, double best, const Box& box,
                      std::uint64_t seed);

double minimum_threshold(double tolerance, bool in_double);

}  // namespace gridkeel::apps

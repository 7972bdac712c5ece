#pragma once

#include <string>

#include "program.hpp"

namespace gridkeel::jit::detail {

/// Throws InvalidArgument with the first errors in a log of g++, clang++ or NVRTC, as "name:line: cause".
/// Returns if the log blames none of the program's files.
void throw_source_errors(const Program& program, const std::string& log);

/// Words a compiler's complaint in the names that the user knows.
std::string without_prelude(std::string cause);

/// The first line that is not empty.
std::string first_line(const std::string& log);

}  // namespace gridkeel::jit::detail

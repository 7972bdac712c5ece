#pragma once

// --objective and --data.

#include <string>

#include "gridkeel/jit/objective.hpp"

namespace gridkeel::apps {

struct ObjectiveFile {
  jit::Source source;
  jit::Data data;
};

/// `data` may be empty. An array's first axis is the rows, and the others together are the columns.
ObjectiveFile read_objective(const std::string& path, const std::string& data);

}  // namespace gridkeel::apps

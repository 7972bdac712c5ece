#include "minimize/objective_file.hpp"

#include "gridkeel/core/error.hpp"
#include "gridkeel/io/array.hpp"
#include "gridkeel/io/text.hpp"

namespace gridkeel::apps {

ObjectiveFile read_objective(const std::string& path, const std::string& data) {
  ObjectiveFile file{.source = {io::read_text(path), path}};
  if (data.empty()) return file;
  const io::Array array = io::read_array(data);
  if (array.is_complex) {
    throw InvalidArgument(data + " holds complex numbers; give their parts as two columns");
  }
  if (array.values.empty()) throw InvalidArgument(data + " holds no numbers");
  file.data = {array.values, array.shape.empty() ? 1 : array.values.size() / array.shape[0]};
  return file;
}

}  // namespace gridkeel::apps

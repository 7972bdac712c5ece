#include "gridkeel/io/text.hpp"

#include "output_file.hpp"

namespace gridkeel::io {

void write_text(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(0, std::as_bytes(std::span(text)));
  file.commit();
}

}  // namespace gridkeel::io

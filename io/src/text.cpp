#include "gridkeel/io/text.hpp"

#include "messages.hpp"
#include "output_file.hpp"
#include "text/text_input.hpp"

namespace gridkeel::io {

std::string read_text(const std::filesystem::path& path) {
  return about_file(path, [&] {
    const HostArray<char> text = load_text(InputFile(path));
    return std::string(text.begin(), text.end());
  });
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(0, std::as_bytes(std::span(text)));
  file.commit();
}

}  // namespace gridkeel::io

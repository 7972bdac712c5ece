#include "png_file.hpp"

#include <png.h>

#include "gridkeel/io/output.hpp"
#include "messages.hpp"
#include "output_file.hpp"

namespace gridkeel::io {
namespace {

template <class Picture>
void write_as(png_uint_32 format, const std::filesystem::path& path, const Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = format;
  image.flags = PNG_IMAGE_FLAG_FAST;

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::byte> encoded(size);
  if (png_image_write_to_memory(&image, encoded.data(), &size, 0, picture.pixels.data(), 0, nullptr) == 0) {
    throw WriteError(file_message(path, fmt::format("cannot be encoded: {}", &image.message[0])));
  }
  OutputFile file(path);
  file.write(0, {encoded.data(), size});
  file.commit();
}

}  // namespace

void write_png(const std::filesystem::path& path, const GreyPicture& picture) {
  write_as(PNG_FORMAT_GRAY, path, picture);
}

void write_png(const std::filesystem::path& path, const ColourPicture& picture) {
  write_as(PNG_FORMAT_RGB, path, picture);
}

}  // namespace gridkeel::io

#include "text/tar.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <vector>

#include "messages.hpp"

namespace gridkeel::io {
namespace {

constexpr std::size_t block_bytes = 512;

struct Member {
  std::filesystem::path name;
  std::string_view content;
};

/// In octal or, from 8 GiB on, in binary behind a marker.
std::size_t member_size(std::string_view header) {
  std::string_view field = header.substr(124, 12);
  std::size_t size = 0;
  if (field[0] == '\x80') {
    for (const unsigned char byte : field.substr(1)) size = size << 8 | byte;
    return size;
  }
  while (field.starts_with(' ')) field.remove_prefix(1);
  if (std::from_chars(field.data(), field.data() + field.size(), size, 8).ec != std::errc{}) {
    refuse("the tar archive is damaged");
  }
  return size;
}

std::vector<Member> regular_files(std::string_view archive) {
  std::vector<Member> files;
  while (!archive.empty() && archive[0] != '\0') {
    if (archive.size() < block_bytes || member_size(archive) > archive.size() - block_bytes) {
      refuse("the tar archive is cut off; copy or download it again");
    }
    const std::size_t size = member_size(archive);
    const std::string_view name = archive.substr(0, 100);
    const char type = archive[156];
    if (type == '0' || type == '\0') {
      files.push_back({name.substr(0, name.find('\0')), archive.substr(block_bytes, size)});
    }
    const std::size_t blocks = 1 + (size + block_bytes - 1) / block_bytes;
    archive.remove_prefix(std::min(archive.size(), blocks * block_bytes));
  }
  return files;
}

}  // namespace

bool is_tar(std::string_view bytes) {
  return bytes.size() >= block_bytes && bytes.substr(257).starts_with("ustar") &&
         bytes.substr(0, block_bytes).find('\0') != std::string_view::npos;
}

std::string_view matrix_in_tar(std::string_view archive) {
  std::vector<Member> matrices = regular_files(archive);
  // macOS adds a hidden twin to each file.
  std::erase_if(matrices, [](const Member& member) {
    return member.name.extension() != ".mtx" || member.name.filename().string().starts_with('.');
  });
  const Index count = std::ssize(matrices);
  if (count > 1) {
    std::erase_if(matrices, [](const Member& member) {
      return member.name.stem() != member.name.parent_path().filename();
    });
  }
  if (matrices.size() != 1) {
    refuse("is a tar archive with {}; unpack it with tar -xf, and name the file to read",
           counted(count, ".mtx file"));
  }
  return matrices.front().content;
}

}  // namespace gridkeel::io

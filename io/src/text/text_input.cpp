#include "text/text_input.hpp"

#include <array>

#include "messages.hpp"
#include "storage.hpp"
#include "text/gzip.hpp"
#include "text/tar.hpp"

namespace gridkeel::io {
namespace {

struct BinaryKind {
  std::string_view signature;
  std::string_view description;
};

constexpr std::array<BinaryKind, 9> binary_kinds{{
    {"PK\x03\x04", "a zip archive, as .xlsx and .npz files are; unpack it, or save it as CSV"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
    {"BZh91AY", "packed with bzip2; unpack it, or pack it with gzip"},
    {"\xfd\x37zXZ", "packed with xz; unpack it, or pack it with gzip"},
    {"\x28\xb5\x2f\xfd", "packed with zstd; unpack it, or pack it with gzip"},
    {"MATLAB 5.0 MAT-file", "a MATLAB file; save its content as Matrix Market or .npy"},
    {"MATLAB 7.3 MAT-file", "a MATLAB file; save its content as Matrix Market or .npy"},
    {"\x93NUMPY", "a NumPy array, not text"},
    {"\x89HDF", "an HDF5 file, not text"},
}};

void refuse_known_binary(std::string_view bytes) {
  for (const BinaryKind& kind : binary_kinds) {
    if (bytes.starts_with(kind.signature)) refuse("is {}", kind.description);
  }
}

/// The next carriage return that ends a line by itself, as on the classic Mac.
std::size_t find_lone_return(std::string_view text, std::size_t at) {
  while ((at = text.find('\r', at)) != std::string_view::npos) {
    const std::size_t next = text.find_first_not_of('\r', at);
    if (next == std::string_view::npos) break;
    if (text[next] != '\n') return at;
    at = next;
  }
  return std::string_view::npos;
}

HostArray<char> with_line_feeds(const HostArray<char>& text) {
  std::size_t at = find_lone_return(view(text), 0);
  if (at == std::string_view::npos) return text;
  const Storage<char> copy = convert<char>(text, "the text");
  for (; at != std::string_view::npos; at = find_lone_return(view(text), at)) {
    while (text.data()[at] == '\r') copy.data()[at++] = '\n';
  }
  return copy.share();
}

}  // namespace

HostArray<char> load_text(const InputFile& file) {
  // A mapping takes no memory of its own, but is fatal if another program shortens the file meanwhile.
  constexpr Index max_copied = Index{1} << 30;
  const FileRange whole{.descriptor = file.descriptor(), .offset = 0, .bytes = file.size(), .alignment = 1};
  HostArray<char> bytes = reinterpret<char>(load_range(whole, file.size() > max_copied, "the file"));
  if (is_gzip(view(bytes))) bytes = gunzip(view(bytes));
  if (is_tar(view(bytes))) {
    const std::string_view member = matrix_in_tar(view(bytes));
    bytes = bytes.slice(member.data() - bytes.data(), std::ssize(member));
  }
  refuse_known_binary(view(bytes));
  HostArray<char> text = decode(bytes);
  if (is_binary(view(text))) refuse("is a binary file of an unknown kind, not text");
  // DOS tools end a file with Ctrl-Z.
  if (view(text).ends_with('\x1a')) text = text.slice(0, text.size() - 1);
  if (text.empty()) refuse("the file is empty");
  return with_line_feeds(text);
}

}  // namespace gridkeel::io

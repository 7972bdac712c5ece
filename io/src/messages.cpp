#include "messages.hpp"

#include <algorithm>
#include <system_error>

#include "text/encoding.hpp"

namespace gridkeel::io {

std::string file_message(const std::filesystem::path& path, std::string_view cause) {
  std::string line = fmt::format("{}: {}", path.string(), cause);
  std::replace_if(line.begin(), line.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return line;
}

std::string printable(std::string_view text) {
  constexpr std::size_t max_length = 120;
  std::size_t length = std::min(text.size(), max_length);
  while (length < text.size() && length + 3 > max_length && (text[length] & 0xc0) == 0x80)
    --length;  // Within a character.
  std::string shown(text.substr(0, length));
  // U+0080 to U+009F are control codes too.
  const auto is_control = [](unsigned char a, unsigned char b) { return a == 0xc2 && b < 0xa0; };
  const bool is_text =
      as_utf8(shown) == shown && std::ranges::adjacent_find(shown, is_control) == shown.end();
  std::ranges::replace_if(
      shown, [&](unsigned char c) { return c < ' ' || c == 0x7f || (c > 0x7f && !is_text); }, '?');
  return length < text.size() ? shown + "..." : shown;
}

std::string system_cause(int error_number) {
  return lower_case(std::generic_category().message(error_number));
}

std::string describe_shape(const std::vector<Index>& shape) {
  std::string sizes;
  for (const Index size : shape) sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  return "[" + sizes + "]";
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string keyword(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return lower_case(text.substr(first, text.find_last_not_of(blanks) + 1 - first));
}

}  // namespace gridkeel::io

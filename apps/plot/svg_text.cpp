#include "plot/svg_text.hpp"

#include <string_view>

#include "common/console.hpp"

namespace gridkeel::apps {
namespace {

/// The JSON writer already knows how to mend it.
std::string valid_utf8(const std::string& bytes) { return Json::parse(to_text(bytes)).get<std::string>(); }

std::size_t sequence_length(unsigned char lead) {
  if (lead < 0x80) return 1;
  if (lead < 0xe0) return 2;
  return lead < 0xf0 ? 3 : 4;
}

std::string_view escaped(std::string_view character) {
  if (character == "&") return "&amp;";
  if (character == "<") return "&lt;";
  if (character == ">") return "&gt;";
  const bool forbidden = character < " " || character == "\uFFFE" || character == "\uFFFF";
  return forbidden ? "\uFFFD" : character;
}

}  // namespace

std::string svg_text(const std::string& bytes, std::size_t max_characters) {
  const std::string text = valid_utf8(bytes);
  std::string_view rest = text;
  std::string result;
  for (std::size_t count = 0; count < max_characters && !rest.empty(); ++count) {
    const std::size_t length = sequence_length(rest.front());
    result += escaped(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return rest.empty() ? result : result + "…";
}

}  // namespace gridkeel::apps

#pragma once

#include <cstddef>
#include <string>

namespace gridkeel::apps {

/// Any bytes as the content of an SVG element: markup is escaped, what XML forbids becomes U+FFFD, and an
/// ellipsis stands for the characters after the first `max_characters`.
std::string svg_text(const std::string& bytes, std::size_t max_characters);

}  // namespace gridkeel::apps

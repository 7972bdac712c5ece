#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace gridkeel::reference {

inline void require_size(const char* name, std::size_t size, std::size_t expected) {
  if (size == expected) return;
  throw std::invalid_argument(std::string("reference: ") + name + " has " + std::to_string(size) +
                              " entries but needs " + std::to_string(expected));
}

}  // namespace gridkeel::reference

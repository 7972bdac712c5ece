#include "text/text_output.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <exception>
#include <vector>

#include "messages.hpp"
#include "output_file.hpp"
#include "storage.hpp"
#include "text/gzip.hpp"

namespace gridkeel::io {
namespace {

template <class Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

struct Piece {
  std::string bytes;
  std::exception_ptr failure;
};

}  // namespace

void append_integer(std::string& text, Index value) { append_number(text, value); }

void append_real(std::string& text, double value) {
  append_number(text, value);
  // "-0" loses its sign in readers that try integers first, and "-0,5" looks like a decimal comma.
  if (value == 0 && std::signbit(value)) text += ".0";
}

void write_items(const std::filesystem::path& path, std::string_view head, Index count,
                 const std::function<void(std::string&, Index)>& append) {
  constexpr Index piece_items = 1 << 14;
  constexpr Index batch_items = 64 * piece_items;
  const bool packed = lower_case(path.extension().string()) == ".gz";
  OutputFile file(path);
  Index offset = 0;
  const auto put = [&](std::string_view bytes) {
    file.write(offset, std::as_bytes(std::span(bytes)));
    offset += std::ssize(bytes);
  };
  put(packed ? gzip(head) : head);
  for (Index first = 0; first < count; first += batch_items) {
    std::vector<Piece> pieces(batch_items / piece_items);
    in_parallel(std::min(batch_items, count - first), piece_items, [&](Index begin, Index end) {
      Piece& piece = pieces[begin / piece_items];
      try {
        std::string text;
        for (Index i = begin; i < end; ++i) append(text, first + i);
        piece.bytes = packed ? gzip(text) : std::move(text);
      } catch (...) {
        piece.failure = std::current_exception();
      }
    });
    for (const Piece& piece : pieces) {
      if (piece.failure) std::rethrow_exception(piece.failure);
      put(piece.bytes);
    }
  }
  file.commit();
}

}  // namespace gridkeel::io

#pragma once

#include <functional>
#include <vector>

#include "messages.hpp"
#include "text/lines.hpp"

namespace gridkeel::io {

/// Runs `work`, and puts the line's number before whatever it refuses.
template <class Work>
auto about_line(Index number, const Work& work) {
  try {
    return work();
  } catch (const InvalidArgument& error) {
    refuse("line {}: {}", number, error.what());
  }
}

/// The lines of a text that hold data. They are counted first, so that a reader allocates what the file
/// really has, and every thread knows where its results go.
class Records {
 public:
  /// Those from `start` on. The text must outlive them.
  explicit Records(const Lines& start);

  Index size() const { return size_; }
  Index last_line_number() const { return last_line_number_; }
  /// Searches, so it is for messages.
  Line at(Index record) const;

  /// Calls read(record, text) for the first `count` records, on every thread, each with a copy of `read`.
  /// Passes on the refusal of the earliest line, with its number.
  template <class Read>
  void for_each(Index count, const Read& read) const {
    for_each_chunk([&](const Chunk& chunk) {
      Read own = read;
      Lines lines = chunk.lines;
      for (Index record = chunk.first_record; record < count; ++record) {
        const auto line = lines.next_record();
        if (!line) break;
        about_line(line->number, [&] { own(record, line->text); });
      }
    });
  }

 private:
  struct Chunk {
    Lines lines;
    Index first_record;
  };

  void for_each_chunk(const std::function<void(const Chunk&)>& read) const;

  std::vector<Chunk> chunks_;
  Index size_ = 0;
  Index last_line_number_ = 0;
};

}  // namespace gridkeel::io

#include "matrix/vertex_numbers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "messages.hpp"
#include "storage.hpp"

namespace gridkeel::io {
namespace {

void check_vertex_count(Index count) {
  if (count > sparse::max_size) refuse("the graph has more than {} vertices", sparse::max_size);
}

/// For ids that lie close together: a bit for each, and a vertex's number is the count of set bits before it.
class BitmapNumbers {
 public:
  static constexpr std::uint64_t word_bits = 64;

  BitmapNumbers(const HostArray<std::int64_t>& ends, std::int64_t lowest, std::uint64_t spread)
      : ends_(ends),
        lowest_(lowest),
        words_(static_cast<Index>(spread / word_bits + 1), "the ids of the vertices") {
    std::fill_n(words_.data(), words_.size(), Word{});
    for (const std::int64_t id : ends) word(id).bits |= bit(id);
    for (Index i = 0; i < words_.size(); ++i) {
      words_[i].before = count_;
      count_ += std::popcount(words_[i].bits);
    }
    check_vertex_count(count_);
  }

  HostArray<std::int64_t> ids() const {
    const Storage<std::int64_t> ids(count_, "the ids of the vertices");
    for (Index i = 0, number = 0; i < words_.size(); ++i) {
      for (std::uint64_t bits = words_[i].bits; bits != 0; bits &= bits - 1) {
        ids[number++] = lowest_ + (i * Index{word_bits} + std::countr_zero(bits));
      }
    }
    return ids.share();
  }

  Index number_of_end(Index end) const {
    const std::int64_t id = ends_[end];
    return word(id).before + std::popcount(word(id).bits & (bit(id) - 1));
  }

 private:
  struct Word {
    std::uint64_t bits = 0;
    Index before = 0;
  };

  Word& word(std::int64_t id) const {
    return words_.data()[static_cast<std::uint64_t>(id - lowest_) / word_bits];
  }
  std::uint64_t bit(std::int64_t id) const {
    return std::uint64_t{1} << static_cast<std::uint64_t>(id - lowest_) % word_bits;
  }

  HostArray<std::int64_t> ends_;
  std::int64_t lowest_;
  Storage<Word> words_;
  Index count_ = 0;
};

/// For ids of any spread: a hash table with linear probing, so that only the distinct ones are sorted. Each
/// end is looked up once, since that misses the cache, and keeps its id's place in the order of arrival.
class HashedNumbers {
 public:
  explicit HashedNumbers(const HostArray<std::int64_t>& ends) : arrivals_(ends.size(), "the edges") {
    constexpr Index look_ahead = 16;
    resize(1024);
    Index count = 0;
    for (Index i = 0; i < ends.size(); ++i) {
      if (i + look_ahead < ends.size()) __builtin_prefetch(&slots_[home(ends[i + look_ahead])]);
      Slot& slot = find(ends[i]);
      if (slot.arrival == vacant) {
        slot = {ends[i], count};
        check_vertex_count(++count);
      }
      arrivals_[i] = static_cast<std::int32_t>(slot.arrival);
      if (2 * count > slots_.size()) resize(2 * slots_.size());
    }
    number_by_id(count);
  }

  HostArray<std::int64_t> ids() const { return ids_.share(); }
  Index number_of_end(Index end) const { return numbers_[arrivals_[end]]; }

 private:
  static constexpr Index vacant = -1;

  struct Slot {
    std::int64_t id = 0;
    Index arrival = vacant;
  };

  /// Uses the table up.
  void number_by_id(Index count) {
    const Storage<Slot> slots = std::exchange(slots_, {});
    Slot* const first = slots.data();
    Slot* const last =
        std::remove_if(first, first + slots.size(), [](const Slot& slot) { return slot.arrival == vacant; });
    std::sort(first, last, [](const Slot& a, const Slot& b) { return a.id < b.id; });
    ids_ = Storage<std::int64_t>(count, "the ids of the vertices");
    numbers_ = Storage<std::int32_t>(count, "the ids of the vertices");
    for (std::int32_t number = 0; number < count; ++number) {
      ids_[number] = slots[number].id;
      numbers_[slots[number].arrival] = number;
    }
  }

  /// Mixes well, since ids are often multiples of a large number, or times.
  Index home(std::int64_t id) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    auto hash = static_cast<std::uint64_t>(id);
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32) * golden_ratio;
    return static_cast<Index>(hash >> shift_);
  }

  Slot& find(std::int64_t id) const {
    Index at = home(id);
    while (slots_[at].arrival != vacant && slots_[at].id != id) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void resize(Index size) {
    const Storage<Slot> old = std::exchange(slots_, Storage<Slot>(size, "the ids of the vertices"));
    shift_ = std::countl_zero(static_cast<std::uint64_t>(size - 1));
    std::fill_n(slots_.data(), size, Slot{});
    for (Index i = 0; i < old.size(); ++i) {
      if (old[i].arrival != vacant) find(old[i].id) = old[i];
    }
  }

  Storage<Slot> slots_;
  int shift_ = 0;
  Storage<std::int32_t> arrivals_;  ///< For each end.
  Storage<std::int32_t> numbers_;   ///< For each place in the order of arrival.
  Storage<std::int64_t> ids_;
};

template <class Numbers>
GraphFile renumber(const HostArray<std::int64_t>& ends, const Numbers& numbers) {
  const HostArray<std::int64_t> ids = numbers.ids();
  const Index edges = ends.size() / 2;
  const Storage<std::int32_t> both(ends.size(), "the edges");
  in_parallel(edges, light_grain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      both[i] = static_cast<std::int32_t>(numbers.number_of_end(2 * i));
      both[edges + i] = static_cast<std::int32_t>(numbers.number_of_end(2 * i + 1));
    }
  });
  return {.edges = {.rows = ids.size(),
                    .columns = ids.size(),
                    .row_indices = both.share().slice(0, edges),
                    .column_indices = both.share().slice(edges, edges)},
          .ids = ids};
}

}  // namespace

GraphFile number_vertices(const HostArray<std::int64_t>& ends) {
  // The bitmap is then no larger than `ends`.
  constexpr std::uint64_t max_bits_per_end = 32;
  std::int64_t lowest = ends[0];
  std::int64_t highest = ends[0];
  for (const std::int64_t id : ends) {
    lowest = std::min(lowest, id);
    highest = std::max(highest, id);
  }
  const std::uint64_t spread = static_cast<std::uint64_t>(highest) - static_cast<std::uint64_t>(lowest);
  if (spread / max_bits_per_end < static_cast<std::uint64_t>(ends.size())) {
    return renumber(ends, BitmapNumbers(ends, lowest, spread));
  }
  return renumber(ends, HashedNumbers(ends));
}

}  // namespace gridkeel::io

#pragma once

// A bottom-up step: each waiting vertex takes the first of its neighbours that is in the frontier. A warp
// owns a word of each bitmap, so none needs atomics.

#include "cuda/bfs_search.cuh"

namespace gridkeel::sparse {

/// Makes the bitmaps from the levels.
__device__ inline void mark_frontier(const Search& search, int level) {
#pragma unroll 4
  for (int word = warp_number(); word < search.words(); word += warp_count()) {
    const int vertex = word * warp_size + lane_id();
    const bool exists = vertex < search.vertices;
    const int own_level = exists ? search.levels[vertex] : -1;
    const bool reachable = exists && search.incoming.degree(vertex) > 0;
    const unsigned frontier = __ballot_sync(all_lanes, own_level == level);
    const unsigned waiting = __ballot_sync(all_lanes, own_level < 0 && reachable);
    if (lane_id() != 0) continue;
    search.frontier(level)[word] = frontier;
    search.waiting[word] = waiting;
  }
}

/// Calls visit(word, bits) with the whole warp for each of its words that is not zero, and visit_empty(word)
/// with one lane for each other.
template <class Visit, class VisitEmpty>
__device__ void for_own_words(const Search& search, const unsigned* bitmap, const Visit& visit,
                              const VisitEmpty& visit_empty) {
  for (int first = warp_number(); first < search.words(); first += warp_size * warp_count()) {
    const int word = first + lane_id() * warp_count();
    const unsigned bits = word < search.words() ? bitmap[word] : 0;
    if (word < search.words() && bits == 0) visit_empty(word);
    for (unsigned lanes = __ballot_sync(all_lanes, bits != 0); lanes != 0; lanes &= lanes - 1) {
      const int lane = __ffs(lanes) - 1;
      visit(first + lane * warp_count(), from_lane(bits, lane));
    }
  }
}

/// Puts the frontier into the queue, for a top-down step.
__device__ inline void queue_frontier(const Search& search, int level, QueueWriter& writer) {
  const auto add = [&](int word, unsigned bits) {
    writer.make_room(warp_size);
    writer.add_if((bits >> lane_id() & 1) != 0, word * warp_size + lane_id());
  };
  for_own_words(search, search.frontier(level), add, [](int /*word*/) {});
  writer.flush();
}

constexpr unsigned no_parent = ~0U;

/// The least of `Batch` neighbours, `stride` apart from edge `first` on, that is in the frontier.
template <int Batch>
__device__ unsigned least_in_frontier(const int* neighbours, const unsigned* frontier, unsigned first,
                                      unsigned stride, unsigned end) {
  unsigned neighbour[Batch];
  GK_UNROLL
  for (int i = 0; i < Batch; ++i) {
    const unsigned ahead = i * stride;
    neighbour[i] = first + ahead < end ? __ldg(neighbours + first + ahead) : no_parent;
  }
  unsigned least = no_parent;
  GK_UNROLL
  for (const unsigned candidate : neighbour) {
    const unsigned bits = candidate != no_parent ? frontier[candidate / warp_size] : 0;
    if ((bits >> candidate % warp_size & 1) != 0) least = detail::smaller(least, candidate);
  }
  return least;
}

/// Each lane looks through its own edges while many are looking. Then the warp finishes each list that is
/// left.
__device__ inline unsigned find_parent(const int* neighbours, const unsigned* frontier, unsigned edge,
                                       unsigned end) {
  constexpr int batch = 4;
  constexpr int rounds_alone = 16;
  constexpr int few_lanes = 2;
  unsigned parent = no_parent;
  unsigned looking = 0;
  for (int round = 0; round < rounds_alone; ++round) {
    if (parent == no_parent) parent = least_in_frontier<batch>(neighbours, frontier, edge, 1, end);
    edge += batch;
    looking = __ballot_sync(all_lanes, parent == no_parent && edge < end);
    if (__popc(looking) <= few_lanes) break;
  }
  for (; looking != 0; looking &= looking - 1) {
    const int lane = __ffs(looking) - 1;
    const unsigned list_end = from_lane(end, lane);
    unsigned least = no_parent;
    for (unsigned k = from_lane(edge, lane); k < list_end && least == no_parent; k += 2 * warp_size) {
      least = least_in_frontier<2>(neighbours, frontier, k + lane_id(), warp_size, list_end);
      if (__any_sync(all_lanes, least != no_parent) == 0) continue;
      for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        least = detail::smaller(least, from_lane(least, lane_id() ^ distance));
      }
    }
    if (lane_id() == lane) parent = least;
  }
  return parent;
}

__device__ inline void step_bottom_up(const Search& search, int level, Tally* next) {
  unsigned* next_frontier = search.frontier(level + 1);
  Counts found = 0;
  const auto look = [&](int word, unsigned waiting) {
    const int vertex = word * warp_size + lane_id();
    const bool waits = (waiting >> lane_id() & 1) != 0;
    const int begin = waits ? __ldg(search.incoming.offsets + vertex) : 0;
    const int end = waits ? __ldg(search.incoming.offsets + vertex + 1) : 0;
    const int degree = waits ? search.outgoing.degree(vertex) : 0;
    const unsigned parent = find_parent(search.incoming.neighbours, search.frontier(level), begin, end);
    const unsigned reached = __ballot_sync(all_lanes, parent != no_parent);
    if (parent != no_parent) {
      search.levels[vertex] = level + 1;
      search.parents[vertex] = parent;
      found += counts_of(degree);
    }
    if (lane_id() != 0) return;
    next_frontier[word] = reached;
    search.waiting[word] = waiting & ~reached;
  };
  for_own_words(search, search.waiting, look, [&](int word) { next_frontier[word] = 0; });
  found = warp_sum(found);
  if (lane_id() == 0 && found != 0) atomicAdd(&next->found, found);
}

}  // namespace gridkeel::sparse

#pragma once

// A top-down step: the queued vertices follow their edges. The least of those that reach a new vertex becomes
// its parent, and the first to get there queues it; one atomic minimum decides both.

#include "cuda/bfs_search.cuh"

namespace gridkeel::sparse {

constexpr int no_edge = -1;

/// Follows `Batch` edges in each lane, with the loads of each stage side by side.
template <int Batch>
__device__ void follow_edges(const Search& search, int level, const int (&from)[Batch],
                             const int (&edge)[Batch], QueueWriter& writer) {
  int to[Batch];
  bool claimed[Batch];
  GK_UNROLL
  for (int i = 0; i < Batch; ++i)
    to[i] = edge[i] != no_edge ? __ldg(search.outgoing.neighbours + edge[i]) : -1;
  GK_UNROLL
  for (int i = 0; i < Batch; ++i) {
    claimed[i] =
        to[i] >= 0 && static_cast<unsigned>(__ldcg(search.levels + to[i])) > static_cast<unsigned>(level);
    if (Batch == 1 && to[i] >= 0) {
      // A small level is a chain of waits for memory, and these two are next.
      asm volatile("prefetch.global.L2 [%0];" ::"l"(search.parents + to[i]));
      asm volatile("prefetch.global.L2 [%0];" ::"l"(search.outgoing.offsets + to[i]));
    }
  }
  GK_UNROLL
  for (int i = 0; i < Batch; ++i)
    claimed[i] = claimed[i] && atomicMin(search.parents + to[i], from[i]) == ~0U;
  writer.make_room(Batch * warp_size);
  GK_UNROLL
  for (int i = 0; i < Batch; ++i) {
    if (claimed[i]) search.levels[to[i]] = level + 1;
    writer.add_if(claimed[i], to[i]);
  }
}

/// Each vertex gets a power of two of lanes, enough for the mean degree.
__device__ inline void follow_short_lists(const Search& search, int level, const QueueItem* queue,
                                          Counts queued, QueueWriter& writer) {
  const int count = vertices_in(queued);
  int shift = 0;
  while (Index{count} << shift < edges_in(queued)) ++shift;
  const int per_warp = warp_size >> shift;
  for (Index first = Index{warp_number()} * per_warp; first < count;
       first += Index{warp_count()} * per_warp) {
    const Index place = first + (lane_id() >> shift);
    const QueueItem item = place < count ? queue[place] : QueueItem{};
    for (int k = lane_id() & ((1 << shift) - 1); __any_sync(all_lanes, k < item.degree) != 0;
         k += 1 << shift) {
      follow_edges<1>(search, level, {item.vertex}, {k < item.degree ? item.first_edge + k : no_edge},
                      writer);
    }
  }
}

/// The place of the item that has the level's edge number `edge`. The warp probes 32 places at a time.
__device__ inline int find_owner(const QueueItem* queue, int count, int edge) {
  int first = 0;
  while (count > 1) {
    const auto step = static_cast<int>(detail::ceil_div(count, warp_size));
    const Index probe = Index{lane_id()} * step;
    const bool before = probe < count && queue[first + probe].edges_before <= edge;
    const int skipped = (__popc(__ballot_sync(all_lanes, before)) - 1) * step;
    first += skipped;
    count = detail::smaller(step, count - skipped);
  }
  return first;
}

/// Each warp gets an equal run of the level's edges, whichever vertices they belong to.
__device__ inline void follow_any_lists(const Search& search, int level, const QueueItem* queue,
                                        Counts queued, QueueWriter& writer) {
  constexpr int batch = 4;
  const int count = vertices_in(queued);
  const int edges = edges_in(queued);
  const Index share = detail::ceil_div(detail::ceil_div(edges, warp_count()), warp_size) * warp_size;
  if (warp_number() * share >= edges) return;
  auto begin = static_cast<unsigned>(warp_number() * share);
  const auto end = static_cast<unsigned>(detail::smaller<Index>(begin + share, edges));
  for (Index place = find_owner(queue, count, begin) + lane_id(); begin < end; place += warp_size) {
    const QueueItem item = place < count ? queue[place] : QueueItem{.edges_before = edges};
    const unsigned window_end =
        detail::smaller<unsigned>(end, from_lane(item.edges_before + item.degree, warp_size - 1));
    for (; begin < window_end; begin += batch * warp_size) {
      int from[batch];
      int edge[batch];
      GK_UNROLL
      for (int i = 0; i < batch; ++i) {
        const unsigned number = begin + i * warp_size + lane_id();
        int owner = 0;
        GK_UNROLL
        for (int step = warp_size / 2; step > 0; step /= 2) {
          if (static_cast<unsigned>(from_lane(item.edges_before, owner + step)) <= number) owner += step;
        }
        from[i] = from_lane(item.vertex, owner);
        const unsigned stored_at = number + from_lane(item.first_edge - item.edges_before, owner);
        edge[i] = number < window_end ? static_cast<int>(stored_at) : no_edge;
      }
      follow_edges<batch>(search, level, from, edge, writer);
    }
    begin = window_end;
  }
}

}  // namespace gridkeel::sparse

#pragma once

// The state of a breadth-first search on the GPU, and its queue.

#include "cuda/warp.cuh"
#include "graph/graph_state.hpp"

namespace gridkeel::sparse {

constexpr int search_threads = 1024;
/// A vertex with more edges than this is shared between warps.
constexpr int short_list = 32;

/// A number of vertices in the upper half and of their edges in the lower, so that one atomic addition gives
/// a vertex its place in the queue and its edges theirs among the level's.
using Counts = unsigned long long;

__device__ inline Counts counts_of(int degree) { return Counts{1} << 32 | static_cast<unsigned>(degree); }
__device__ inline int vertices_in(Counts counts) { return static_cast<int>(counts >> 32); }
__device__ inline int edges_in(Counts counts) { return static_cast<int>(counts & 0xffffffff); }

/// What is known of one level.
struct alignas(32) Tally {
  Counts found;
  /// Those of them that are in the queue. None without edges is, and after a bottom-up step none at all.
  Counts queued;
  int has_long_list;
};

struct alignas(16) QueueItem {
  int vertex, first_edge, degree;
  int edges_before;  ///< Within its level.
};

struct Search {
  Adjacency outgoing, incoming;
  int vertices;
  int* levels;
  unsigned* parents;  ///< So that -1 is above every vertex.
  /// Bitmaps of the vertices that bottom-up steps have still to find, and of two levels in turn.
  unsigned* waiting;
  unsigned* frontiers;

  __device__ int words() const { return static_cast<int>(detail::ceil_div(vertices, warp_size)); }
  __device__ unsigned* frontier(int level) const { return frontiers + level % 2 * Index{words()}; }
};

/// Neighbouring numbers lie on different multiprocessors, so that a small level uses them all.
__device__ inline int warp_number() {
  return static_cast<int>(threadIdx.x / warp_size * gridDim.x + blockIdx.x);
}
__device__ inline int warp_count() { return static_cast<int>(gridDim.x * (search_threads / warp_size)); }

/// Gathers a warp's vertices in shared memory, since an atomic for every few would be the bottleneck.
class QueueWriter {
 public:
  static constexpr int capacity = 256;

  /// `are_new` says whether the tally has yet to count the vertices as found.
  __device__ QueueWriter(Adjacency outgoing, int* staged, QueueItem* queue, Tally* tally, bool are_new)
      : outgoing_(outgoing), staged_(staged), queue_(queue), tally_(tally), are_new_(are_new) {}

  __device__ void add_if(bool wanted, int vertex) {
    const unsigned lanes = __ballot_sync(all_lanes, wanted);
    if (wanted) staged_[count_ + __popc(lanes & lanes_below())] = vertex;
    count_ += __popc(lanes);
  }

  __device__ void make_room(int vertices) {
    if (count_ + vertices > capacity) flush();
  }

  __device__ void flush() {
    if (count_ == 0) return;
    __syncwarp();
    Counts own = 0;
    for (int i = lane_id(); i < count_; i += warp_size) {
      const int degree = outgoing_.degree(staged_[i]);
      if (degree > 0) own += counts_of(degree);
      if (degree > short_list) tally_->has_long_list = 1;
    }
    const Counts running = warp_running_sum(own);
    Counts place = 0;
    if (lane_id() == warp_size - 1) {
      place = atomicAdd(&tally_->queued, running);
      if (are_new_) atomicAdd(&tally_->found, Counts(count_) << 32 | edges_in(running));
    }
    place = from_lane(place, warp_size - 1) + running - own;
    for (int i = lane_id(); i < count_; i += warp_size) {
      const int vertex = staged_[i];
      const int degree = outgoing_.degree(vertex);
      if (degree == 0) continue;
      queue_[vertices_in(place)] = {vertex, outgoing_.offsets[vertex], degree, edges_in(place)};
      place += counts_of(degree);
    }
    __syncwarp();
    count_ = 0;
  }

 private:
  Adjacency outgoing_;
  int* staged_;
  QueueItem* queue_;
  Tally* tally_;
  bool are_new_;
  int count_ = 0;
};

}  // namespace gridkeel::sparse

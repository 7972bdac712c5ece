#pragma once

// Hopper's barriers, copy engine and register exchange, an instruction to a function.

#include "cuda/hopper/support.hpp"
#include "cuda/sums.cuh"

namespace gridkeel::ml::hopper {

/// For other GPUs the kernels are left empty.
#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
constexpr bool is_compiled = false;
#else
constexpr bool is_compiled = true;
#endif

/// Marks a kernel whose blocks run in clusters of two.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define GK_BLOCK_PAIRS __cluster_dims__(2, 1, 1)
#else
#define GK_BLOCK_PAIRS
#endif

/// In shared memory. A phase ends when all its arrivals, and all the bytes that they announced, have come.
struct alignas(8) Barrier {
  std::uint64_t state;

  __device__ void initialise(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                 : "memory");
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  /// At this barrier's twin in a block of the cluster.
  __device__ void arrive_in_block(int rank) {
    asm volatile(
        "{\n.reg .b32 twin;\nmapa.shared::cluster.u32 twin, %0, %1;\n"
        "mbarrier.arrive.shared::cluster.b64 _, [twin];\n}" ::"r"(shared_address(this)),
        "r"(rank)
        : "memory");
  }
  __device__ void arrive_expecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                 "r"(bytes)
                 : "memory");
  }
  /// Until a phase of this parity has ended. On a new barrier, parity 1 has.
  __device__ void wait(int parity) {
    asm volatile(
        "{\n.reg .pred ended;\nagain:\nmbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;\n"
        "@!ended bra again;\n}" ::"r"(shared_address(this)),
        "r"(parity)
        : "memory");
  }
};

/// Comes between the barriers' initialisation and the synchronisation that follows it.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;\nfence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void synchronise_cluster() {
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

// The same in two steps, which orders only what publish_barriers() came after.
__device__ inline void announce_to_cluster() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
__device__ inline void await_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

/// To the same place in a block of the cluster, and to that block's barrier.
__device__ inline void send_to_block(int rank, float* place, float value, Barrier& done) {
  asm volatile(
      "{\n.reg .b32 to, barrier;\nmapa.shared::cluster.u32 to, %1, %0;\nmapa.shared::cluster.u32 barrier, "
      "%2, %0;\n"
      "st.async.shared::cluster.mbarrier::complete_tx::bytes.f32 [to], %3, [barrier];\n}" ::"r"(rank),
      "r"(shared_address(place)), "r"(shared_address(&done)), "f"(value)
      : "memory");
}

// The block's numbered barriers, for some of its warps. Number 0 is __syncthreads().
__device__ inline void meet_at(int number, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(number), "r"(threads) : "memory");
}
__device__ inline void pass_by(int number, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(number), "r"(threads) : "memory");
}

template <int Registers>
__device__ void shed_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}
template <int Registers>
__device__ void claim_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

/// A box's first element.
struct Corner {
  int batch, head, row, column;
};

#define GK_CORNER(tensor, at) \
  "r"((at).column), "r"((at).row), "r"((at).head * (tensor).head_step), "r"((at).batch * (tensor).batch_step)

__device__ inline void load_box(void* to, const TensorMap& tensor, Corner at, Barrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4, %5, "
      "%6}], [%2];" ::"r"(shared_address(to)),
      "l"(&tensor.map), "r"(shared_address(&done)), GK_CORNER(tensor, at)
      : "memory");
}

/// To the same place in both blocks of a pair, and to each one's barrier.
__device__ inline void load_box_for_pair(void* to, const TensorMap& tensor, Corner at, Barrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1, {%3, %4, %5, %6}], [%2], %7;" ::"r"(shared_address(to)),
      "l"(&tensor.map), "r"(shared_address(&done)), GK_CORNER(tensor, at), "h"(std::uint16_t{0b11})
      : "memory");
}

/// In im2col mode, from a map with `axes` axes in its plane. The box's first window starts at `start`, and
/// `offsets` name a tap in each. Both have three entries, slowest first, of which the last `axes` count.
__device__ inline void load_window_box(void* to, const CUtensorMap& map, int axes, int sample,
                                       const int* start, const int* offsets, int channel, Barrier& done) {
#define GK_LOAD_WINDOWS(rank, place, tap)                                                               \
  asm volatile("cp.async.bulk.tensor." rank                                                             \
               ".shared::cluster.global.im2col.mbarrier::complete_tx::bytes "                           \
               "[%0], [%1, {%3, " place ", %4}], [%2], {" tap "};" ::"r"(shared_address(to)),           \
               "l"(&map), "r"(shared_address(&done)), "r"(channel), "r"(sample), "r"(start[2]),         \
               "r"(start[1]), "r"(start[0]), "h"(static_cast<std::uint16_t>(offsets[2])),               \
               "h"(static_cast<std::uint16_t>(offsets[1])), "h"(static_cast<std::uint16_t>(offsets[0])) \
               : "memory")
  // NOLINTBEGIN(bugprone-branch-clone): the instructions differ.
  if (axes == 1) {
    GK_LOAD_WINDOWS("3d", "%5", "%8");
  } else if (axes == 2) {
    GK_LOAD_WINDOWS("4d", "%5, %6", "%8, %9");
  } else {
    GK_LOAD_WINDOWS("5d", "%5, %6, %7", "%8, %9, %10");
  }
  // NOLINTEND(bugprone-branch-clone)
#undef GK_LOAD_WINDOWS
}

/// Both addresses and the size are multiples of 16.
__device__ inline void load_bytes(void* to, const void* from, int bytes, Barrier& done) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
          shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(&done))
      : "memory");
}

__device__ inline void store_box(const void* from, const TensorMap& tensor, Corner at) {
  asm volatile(
      "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%0, {%2, %3, %4, %5}], [%1];\n"
      "cp.async.bulk.commit_group;" ::"l"(&tensor.map),
      "r"(shared_address(from)), GK_CORNER(tensor, at)
      : "memory");
}

#undef GK_CORNER

/// Until all but this thread's last `Pending` boxes have left shared memory.
template <int Pending>
__device__ void await_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

/// Comes between a thread's writes to shared memory and the copy engine's reads.
__device__ inline void publish_writes() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// Stores four 8 x 8 blocks of 16-bit values. Lane l names the place of row l % 8 of block l / 8.
__device__ inline void store_blocks(void* row, const unsigned* blocks) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(row)),
               "r"(blocks[0]), "r"(blocks[1]), "r"(blocks[2]), "r"(blocks[3])
               : "memory");
}

}  // namespace gridkeel::ml::hopper

#pragma once

// A block of three groups of warps. One thread of the first, the producer, has the copy engine fill a ring of
// stages in shared memory; the other two groups consume them, with the registers that the first gave up.

#include "cuda/hopper/instructions.cuh"
#include "cuda/hopper/wgmma.cuh"

namespace gridkeel::ml::hopper {

constexpr int consumer_groups = 2;
constexpr int consumer_warps = consumer_groups * group_warps;
constexpr int consumer_threads = consumer_groups * group_threads;
constexpr int block_threads = group_threads + consumer_threads;
constexpr int block_rows = consumer_groups * group_rows;

/// Calls produce() on one thread, and consume(warp) on the consumers' warps, which it counts from 0.
template <int ProducerRegisters, class Produce, class Consume>
__device__ void take_roles(const Produce& produce, const Consume& consume) {
  constexpr int at_launch = 65536 / block_threads / 8 * 8;
  const int warp = warp_index();
  if (warp < group_warps) {
    shed_registers<ProducerRegisters>();
    if (threadIdx.x == 0) produce();
  } else {
    claim_registers<at_launch + (at_launch - ProducerRegisters) / consumer_groups>();
    consume(warp - group_warps);
  }
}

/// Until all four warps of this one's group have come. It takes barriers 1 and 2.
__device__ inline void meet_group(int warp) { meet_at(1 + warp / group_warps, group_threads); }

/// Barriers 3 and 4, at which a group waits until the other has enqueued its products.
class Turns {
 public:
  __device__ explicit Turns(int group) : group_(group) {
    if (group == 1) end();
  }
  __device__ void begin() const { meet_at(3 + group_, consumer_threads); }
  __device__ void end() const { pass_by(4 - group_, consumer_threads); }
  /// Takes the turn that is left over.
  __device__ void close() const {
    if (group_ == 0) begin();
  }

 private:
  int group_;
};

/// The barriers of a ring. Where a pair of blocks fill each other's stages, both must have read one before
/// either fills it again. An arrival covers only its own thread's loads, so a stage that is read by more than
/// wgmma needs one from every lane.
template <int Stages, int Blocks = 1, bool LanesRead = false>
struct Ring {
  struct Position {
    int stage = 0, lap = 0;

    __device__ void advance() {
      if (++stage < Stages) return;
      stage = 0;
      lap ^= 1;
    }
  };

  Barrier filled[Stages], emptied[Stages];

  __device__ void initialise() {
    for (int stage = 0; stage < Stages; ++stage) {
      filled[stage].initialise(1);
      emptied[stage].initialise(Blocks * (LanesRead ? consumer_threads : consumer_warps));
    }
  }

  __device__ void await_emptied(Position at) { emptied[at.stage].wait(at.lap ^ 1); }

  /// Waits until the stage is free, and gives the barrier for the copies that bring its `bytes`.
  __device__ Barrier& begin_filling(Position at, int bytes) {
    await_emptied(at);
    filled[at.stage].arrive_expecting(bytes);
    return filled[at.stage];
  }

  __device__ void await_filled(Position at) { filled[at.stage].wait(at.lap); }

  /// Every consumer warp calls this when it has done with the stage.
  __device__ void release(Position at) {
    static_assert(Blocks == 1 || !LanesRead);
    if constexpr (Blocks == 1) {
      if (LanesRead || lane_index() == 0) emptied[at.stage].arrive();
    } else {
      if (lane_index() < Blocks) emptied[at.stage].arrive_in_block(lane_index());
    }
  }
};

}  // namespace gridkeel::ml::hopper

// Attention's backward passes on Hopper. A block keeps 128 tokens, 64 for each consumer group. The weights
// are found while the slopes' product runs, and the rest of one group's arithmetic hides behind the other's
// products.

#include "cuda/attention/backward_pass.cuh"
#include "cuda/attention/hopper_heads.cuh"

namespace gridkeel::ml {
namespace {

using namespace hopper;

struct Arguments {
  PassTensors<TensorMap> tensors;
  AttentionSizes sizes;
  const PairSummary* summaries;
};

template <class T, int Width, Kept Side>
class BackwardBlock {
 public:
  /// As many as the registers hold, or for the widest heads the shared memory.
  static constexpr int tile_tokens = Width > 128 ? 32 : Side == Kept::keys ? 64 : 128;
  static constexpr int stages = tile_tokens * Width > 64 * 128 ? 2 : 3;
  using Pass = BackwardPass<Side, Width, tile_tokens>;
  using Barriers = Ring<stages, 1, Pass::keeps_keys>;
  using Position = typename Barriers::Position;

  struct Shared {
    TensorPair<HeadTile<T, group_rows, Width>> kept[consumer_groups];
    TensorPair<HeadTile<T, tile_tokens, Width>> streamed[stages];
    PairSummary summaries[stages][Pass::keeps_keys ? tile_tokens / 2 : 1];
    Barriers ring;
    Barrier kept_loaded;
  };

  __device__ explicit BackwardBlock(const Arguments& in)
      : in_(in), shared_(aligned_shared<Shared>()), pass_(in.sizes, block_rows) {}

  __device__ void run() {
    if (threadIdx.x == 0) {
      shared_.ring.initialise();
      shared_.kept_loaded.initialise(1);
      publish_barriers();
    }
    __syncthreads();
    take_roles<24>([&] { produce(); }, [&](int warp) { consume(warp); });
  }

 private:
  template <class Tile>
  __device__ void load(TensorPair<Tile>& tiles, const TensorPair<TensorMap>& tensors, int head,
                       int first_token, Barrier& done) const {
    tiles.first.load(tensors.first, pass_.share.batch, head, first_token, done);
    tiles.second.load(tensors.second, pass_.share.batch, head, first_token, done);
  }

  __device__ const PairSummary* summaries_from(int head, int query) const {
    return in_.summaries + in_.sizes.summary_index(pass_.share.batch, head, query);
  }

  __device__ void produce() {
    shared_.kept_loaded.arrive_expecting(sizeof shared_.kept);
    for (int group = 0; group < consumer_groups; ++group) {
      load(shared_.kept[group], in_.tensors.kept, pass_.share.head,
           pass_.share.first_row + group * group_rows, shared_.kept_loaded);
    }
    constexpr int summary_bytes = Pass::keeps_keys ? sizeof shared_.summaries[0] : 0;
    Position at;
    StreamedTile tile = pass_.first_tile();
    for (Index left = pass_.tile_count(); left > 0; --left, at.advance(), tile = pass_.tile_after(tile)) {
      Barrier& done = shared_.ring.begin_filling(at, sizeof shared_.streamed[0] + summary_bytes);
      load(shared_.streamed[at.stage], in_.tensors.streamed, tile.head, tile.first_token, done);
      if constexpr (Pass::keeps_keys) {
        load_bytes(shared_.summaries[at.stage], summaries_from(tile.head, tile.first_token), summary_bytes,
                   done);
      }
    }
  }

  using Gradients = TensorPair<Sums<Pass::gradient_width>>;

  template <class Summaries>
  __device__ void add_tile(Gradients& gradients, const Summaries& summaries, int warp, StreamedTile tile,
                           Position at) {
    const auto& kept = shared_.kept[warp / group_warps];
    const auto& streamed = shared_.streamed[at.stage];
    const int slab = Pass::first_column() / slab_columns;
    Sums<tile_tokens> weights, slopes;
    shared_.ring.await_filled(at);
    enqueue_dots(weights, kept.first, streamed.first);
    enqueue_dots(slopes, kept.second, streamed.second);
    await_products<1>(weights);
    pass_.template find_weights<T>(weights, summaries, pass_.share.first_row + warp * warp_rows, tile);
    await_products<0>(slopes);
    pass_through_softmax(slopes, weights, summaries);

    Packed<T, tile_tokens> short_slopes(slopes.values);
    if constexpr (Pass::keeps_keys) {
      Packed<T, tile_tokens> short_weights(weights.values);
      enqueue_weighted(gradients.second, short_weights, streamed.second.slabs[slab]);
      enqueue_weighted(gradients.first, short_slopes, streamed.first.slabs[slab]);
      await_products<0>(gradients.first, gradients.second, short_slopes, short_weights);
    } else {
      enqueue_weighted(gradients.first, short_slopes, streamed.first.slabs[slab]);
      await_products<0>(gradients.first, short_slopes);
    }
    shared_.ring.release(at);
  }

  __device__ void consume(int warp) {
    const Corner corner{pass_.share.batch, pass_.share.head, pass_.share.first_row + warp * warp_rows,
                        Pass::first_column()};
    Gradients gradients = {};
    const auto add_tiles = [&](const auto& summaries_at) {
      shared_.kept_loaded.wait(0);
      Position at;
      StreamedTile tile = pass_.first_tile();
#pragma unroll 1
      for (Index left = pass_.tile_count(); left > 0; --left, at.advance(), tile = pass_.tile_after(tile)) {
        add_tile(gradients, summaries_at(at), warp, tile, at);
      }
    };
    if constexpr (Pass::keeps_keys) {
      add_tiles([&](Position at) { return ColumnSummaries(shared_.summaries[at.stage]); });
    } else {
      const RowSummaries summaries(summaries_from(corner.head, corner.row));
      add_tiles([&](Position) { return summaries; });
    }

    auto& staging = shared_.kept[warp / group_warps];
    gradients.first.scale_rows({in_.sizes.scale, in_.sizes.scale});
    meet_group(warp);
    staging.first.store(gradients.first, warp, in_.tensors.gradients.first, corner);
    if constexpr (Pass::keeps_keys)
      staging.second.store(gradients.second, warp, in_.tensors.gradients.second, corner);
    if (lane_index() == 0) await_stores<0>();
  }

  const Arguments& in_;
  Shared& shared_;
  Pass pass_;
};

template <class T, int Width, Kept Side>
__global__ void __launch_bounds__(block_threads, 1) differentiate(const __grid_constant__ Arguments in) {
  if constexpr (is_compiled) BackwardBlock<T, Width, Side>(in).run();
}

template <class T, int Width, Kept Side>
void launch(const Device& device, const BackwardJob& job) {
  using Block = BackwardBlock<T, Width, Side>;
  const PassTensors<ConstTensorView> tensors = tensors_for(Side, job);
  const auto maps_of = [&](const TensorPair<ConstTensorView>& pair, int box_rows) {
    return TensorPair<TensorMap>{make_tensor_map(device, pair.first, box_rows),
                                 make_tensor_map(device, pair.second, box_rows)};
  };
  const Arguments arguments{{maps_of(tensors.kept, group_rows), maps_of(tensors.streamed, Block::tile_tokens),
                             maps_of(tensors.gradients, warp_rows)},
                            job.sizes,
                            job.summaries};
  detail::launch_with_shared(
      device, differentiate<T, Width, Side>,
      {Block::Pass::blocks(job.sizes, block_rows), block_threads, shared_bytes_for<typename Block::Shared>},
      arguments);
}

}  // namespace

void differentiate_on_hopper(const Device& device, const BackwardJob& job) {
  with_kernel_types(job.query.type(), job.sizes.width,
                    [&]<class T, int Width>(T, std::integral_constant<int, Width>) {
                      launch<T, Width, Kept::queries>(device, job);
                      launch<T, Width, Kept::keys>(device, job);
                    });
}

}  // namespace gridkeel::ml

// Attention's backward passes on any GPU. A warp keeps 16 tokens.

#include "cuda/attention/backward_pass.cuh"
#include "cuda/attention/warp_heads.cuh"

namespace gridkeel::ml {
namespace {

struct Arguments {
  PassTensors<Heads> tensors;
  AttentionSizes sizes;
  const PairSummary* summaries;
  int stages;
};

template <class T, int Width>
constexpr int tile_tokens = tokens_within<T, Width>(8 << 10);

template <class T, int Width>
using Stage = TensorPair<HeadRow<T, Width>[tile_tokens<T, Width>]>;

template <class T, int Width, Kept Side>
__global__ void __launch_bounds__(most_warps* warp_threads)
    differentiate(const __grid_constant__ Arguments in) {
  constexpr int tokens = tile_tokens<T, Width>;
  using Pass = BackwardPass<Side, Width, tokens>;
  const AttentionSizes& sizes = in.sizes;
  const int rows = static_cast<int>(blockDim.x) / warp_threads * warp_rows,
            warp_row = warp_index() * warp_rows;
  const Pass pass(sizes, rows);
  const int batch = pass.share.batch;
  auto* stages = &detail::block_shared<Stage<T, Width>>();
  auto* kept = reinterpret_cast<HeadRow<T, Width>*>(stages + in.stages);
  TokenRange own{batch, pass.share.head, pass.share.first_row, Pass::keeps_keys ? sizes.keys : sizes.queries,
                 sizes.width};
  load_rows(kept, rows, in.tensors.kept.first, own);
  load_rows(kept + rows, rows, in.tensors.kept.second, own);
  own.first += warp_row;

  StreamedTile unloaded = pass.first_tile(), tile = unloaded;
  const auto load = [&](int stage) {
    const TokenRange range{batch, unloaded.head, unloaded.first_token,
                           Pass::keeps_keys ? sizes.queries : sizes.keys, sizes.width};
    load_rows(stages[stage].first, tokens, in.tensors.streamed.first, range);
    load_rows(stages[stage].second, tokens, in.tensors.streamed.second, range);
    unloaded = pass.tile_after(unloaded);
  };
  TensorPair<Sums<Pass::gradient_width>> gradients = {};
  stream_tiles(pass.tile_count(), in.stages, load, [&](int stage) {
    const std::conditional_t<Pass::keeps_keys, ColumnSummaries, RowSummaries> summaries(
        in.summaries + (Pass::keeps_keys ? sizes.summary_index(batch, tile.head, tile.first_token)
                                         : sizes.summary_index(batch, own.head, own.first)));
    Sums<tokens> weights = dots_of<tokens>(kept + warp_row, stages[stage].first);
    pass.template find_weights<T>(weights, summaries, own.first, tile);
    if constexpr (Pass::keeps_keys)
      add_weighted(gradients.second, weights, stages[stage].second, Pass::first_column());
    Sums<tokens> slopes = dots_of<tokens>(kept + rows + warp_row, stages[stage].second);
    pass_through_softmax(slopes, weights, summaries);
    add_weighted(gradients.first, slopes, stages[stage].first, Pass::first_column());
    tile = pass.tile_after(tile);
  });

  gradients.first.scale_rows({sizes.scale, sizes.scale});
  store_rows<T>(gradients.first, in.tensors.gradients.first, own, Pass::first_column());
  if constexpr (Pass::keeps_keys)
    store_rows<T>(gradients.second, in.tensors.gradients.second, own, Pass::first_column());
}

template <class T, int Width, Kept Side>
void launch(const Device& device, const BackwardJob& job) {
  const WarpPlan plan(device, warp_rows * sizeof(TensorPair<HeadRow<T, Width>>), sizeof(Stage<T, Width>));
  const PassTensors<ConstTensorView> tensors = tensors_for(Side, job);
  const auto heads_of = [](const TensorPair<ConstTensorView>& pair) {
    return TensorPair<Heads>{Heads(pair.first), Heads(pair.second)};
  };
  const Arguments arguments{{heads_of(tensors.kept), heads_of(tensors.streamed), heads_of(tensors.gradients)},
                            job.sizes,
                            job.summaries,
                            plan.stages};
  const dim3 blocks =
      BackwardPass<Side, Width, tile_tokens<T, Width>>::blocks(job.sizes, plan.warps * warp_rows);
  detail::launch_with_shared(device, differentiate<T, Width, Side>,
                             {blocks, plan.warps * warp_threads, plan.bytes}, arguments);
}

}  // namespace

void differentiate_in_warps(const Device& device, const BackwardJob& job) {
  with_layer_type(job.query.type(), [&]<class T>(T) {
    with_kernel_width(job.sizes.width, [&](auto width) {
      launch<T, decltype(width)::value, Kept::queries>(device, job);
      launch<T, decltype(width)::value, Kept::keys>(device, job);
    });
  });
}

}  // namespace gridkeel::ml

// CSR and COO products in which every warp has the same work, whatever the rows' lengths. A warp loads a tile
// of entries side by side, and leaves their products in shared memory; then each lane sums a run of them, and
// a scan joins the lanes. What a tile holds of a row that goes on is its carry, which a second kernel adds in
// tile order, so no atomics are needed. A CSR tile counts row ends as work too (Merrill and Garland 2016).

#include "cuda/warp.cuh"
#include "formats/gpu_product.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "instantiate.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

constexpr int lane_entries = 7;  // Odd, so that the lanes' runs start in different banks.
constexpr int tile_size = lane_entries * warp_size;
constexpr int warps_in_block = 4;
constexpr int tile_threads = warps_in_block * warp_size;
constexpr std::int32_t no_row = -1;

struct alignas(8) TileStart {
  std::int32_t row, entry;
};

template <class T>
struct Carries {
  Span<const std::int32_t> rows;
  Span<T> sums;
};

/// One warp's shared memory.
template <class T>
struct TileSums {
  T terms[tile_size];
  /// For each lane a byte for each of its terms: 1 if that is the last of its row.
  std::uint64_t row_ends[warp_size];

  template <class Int>
  __device__ void load(const Int* columns, const T* values, int count, const T* x) {
    Int column[lane_entries];
    T value[lane_entries];
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      const int k = i * warp_size + lane_id();
      column[i] = k < count ? stream_in(columns + k) : Int{-1};
      value[i] = k < count ? stream_in(values + k) : T(0);
    }
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) value[i] *= column[i] >= 0 ? x[column[i]] : T(0);
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) terms[i * warp_size + lane_id()] = value[i];
    row_ends[lane_id()] = 0;
    __syncwarp();
  }

  __device__ void mark_row_end(int k) {
    reinterpret_cast<std::uint8_t*>(&row_ends[k / lane_entries])[k % lane_entries] = 1;
  }

  /// Replaces each row's last term by its sum within the tile. The last lane returns the carry.
  __device__ T sum_rows() {
    __syncwarp();
    const std::uint64_t ends = row_ends[lane_id()];
    T* own = terms + lane_id() * lane_entries;
    T sum(0);
    GK_UNROLL
    for (int i = 0; i < lane_entries; ++i) {
      sum += own[i];
      if ((ends >> (8 * i) & 1) == 0) continue;
      own[i] = sum;
      sum = T(0);
    }
    const unsigned ending_lanes = __ballot_sync(all_lanes, ends != 0) & (2 * lanes_below() + 1);
    sum = warp_running_sum(sum, ending_lanes == 0 ? 0 : warp_size - 1 - __clz(ending_lanes));
    const T from_earlier_lanes = from_lane(sum, lane_id() - 1);
    if (ends != 0 && lane_id() > 0) own[(__ffsll(ends) - 1) / 8] += from_earlier_lanes;
    __syncwarp();
    return sum;
  }
};

__device__ int tile_number() {
  return static_cast<int>(blockIdx.x * warps_in_block + threadIdx.x / warp_size);
}

template <class T, class Int>
__global__ void __launch_bounds__(tile_threads)
    multiply_csr_tiles(CsrView<T, Int> csr, const TileStart* starts, Carries<T> carries, Product<T> product) {
  __shared__ TileSums<T> of_warp[warps_in_block];
  const int tile = tile_number();
  if (tile >= carries.sums.size()) return;
  TileSums<T>& sums = of_warp[threadIdx.x / warp_size];
  const TileStart start = starts[tile];
  const TileStart end = starts[tile + 1];
  const int rows = end.row - start.row;
  const auto terms_of = [&](int row) {
    const Int* offsets = csr.row_offsets.data() + start.row + row;
    return int2{detail::larger(static_cast<int>(offsets[0]) - start.entry, 0),
                static_cast<int>(offsets[1]) - start.entry};
  };
  const int2 first_terms = lane_id() < rows ? terms_of(lane_id()) : int2{};
  sums.load(csr.column_indices.data() + start.entry, csr.values.data() + start.entry, end.entry - start.entry,
            product.x.data());
  for (int row = lane_id(); row < rows; row += warp_size) {
    const int2 terms = row < warp_size ? first_terms : terms_of(row);
    if (terms.y > terms.x) sums.mark_row_end(terms.y - 1);
  }
  const T carry = sums.sum_rows();
  if (lane_id() == warp_size - 1) carries.sums[tile] = carry;
  for (int row = lane_id(); row < rows; row += warp_size) {
    const int2 terms = row < warp_size ? first_terms : terms_of(row);
    product.store(start.row + row, terms.y > terms.x ? sums.terms[terms.y - 1] : T(0));
  }
}

/// y += alpha A x.
template <class T>
__global__ void __launch_bounds__(tile_threads)
    add_coo_tiles(CooView<T> coo, Carries<T> carries, Product<T> product) {
  __shared__ TileSums<T> of_warp[warps_in_block];
  const int tile = tile_number();
  if (tile >= carries.sums.size()) return;
  TileSums<T>& sums = of_warp[threadIdx.x / warp_size];
  const Index first = Index{tile} * tile_size;
  const auto left = static_cast<int>(coo.values.size() - first);
  const std::int32_t* rows = coo.row_indices.data() + first;
  std::int32_t ending_row[lane_entries];
  GK_UNROLL
  for (int i = 0; i < lane_entries; ++i) {
    const int k = i * warp_size + lane_id();
    const std::int32_t row = k < left ? rows[k] : no_row;
    ending_row[i] = row != (k + 1 < left ? rows[k + 1] : no_row) ? row : no_row;
  }
  sums.load(coo.column_indices.data() + first, coo.values.data() + first, left, product.x.data());
  GK_UNROLL
  for (int i = 0; i < lane_entries; ++i) {
    if (ending_row[i] != no_row) sums.mark_row_end(i * warp_size + lane_id());
  }
  const T carry = sums.sum_rows();
  if (lane_id() == warp_size - 1) carries.sums[tile] = carry;
  GK_UNROLL
  for (int i = 0; i < lane_entries; ++i) {
    if (ending_row[i] != no_row)
      product.y[ending_row[i]] += product.alpha * sums.terms[i * warp_size + lane_id()];
  }
}

/// A thread for each tile. The first of a row's carries sums them all, with its warp's help if they are many.
template <class T>
__global__ void __launch_bounds__(tile_threads) add_carries(Carries<T> carries, Product<T> product) {
  constexpr int few = 4;
  constexpr int batch = 4;
  const auto tile = static_cast<int>(blockIdx.x * tile_threads + threadIdx.x);
  const auto row_of = [&](int t) { return t >= 0 && t < carries.rows.size() ? carries.rows[t] : no_row; };
  const auto sum_of = [&](int t, std::int32_t row) { return row_of(t) == row ? carries.sums[t] : T(0); };
  const std::int32_t row = row_of(tile);
  const bool leads = row != no_row && row != row_of(tile - 1);
  T sum(0);
  if (leads) {
    GK_UNROLL
    for (int i = 0; i < few; ++i) sum += sum_of(tile + i, row);
  }
  for (unsigned lanes = __ballot_sync(all_lanes, leads && row_of(tile + few) == row); lanes != 0;
       lanes &= lanes - 1) {
    const int leader = __ffs(lanes) - 1;
    const std::int32_t long_row = from_lane(row, leader);
    T rest(0);
    for (int t = from_lane(tile, leader) + few + lane_id(); row_of(t) == long_row; t += batch * warp_size) {
      GK_UNROLL
      for (int i = 0; i < batch; ++i) rest += sum_of(t + i * warp_size, long_row);
    }
    rest = warp_sum(rest);
    if (lane_id() == leader) sum += rest;
  }
  if (leads) product.y[row] += product.alpha * sum;
}

/// Where the merged list of entries and row ends has tile_size items for each earlier tile.
template <class Int>
struct FindTileStart {
  Span<const Int> row_offsets;

  GK_HD TileStart operator()(Index tile) const {
    Index low = 0;
    Index high = row_offsets.size() - 1;
    const Index items = detail::smaller<Index>(tile * tile_size, high + row_offsets[high]);
    while (low < high) {
      const Index row = (low + high + 1) / 2;
      if (row + row_offsets[row] <= items) {
        low = row;
      } else {
        high = row - 1;
      }
    }
    return {static_cast<std::int32_t>(low), static_cast<std::int32_t>(items - low)};
  }
};

template <class Int>
struct CsrCarryRow {
  Span<const Int> row_offsets;
  Span<const TileStart> starts;

  GK_HD std::int32_t operator()(Index tile) const {
    const TileStart end = starts[tile + 1];
    return end.entry > row_offsets[end.row] ? end.row : no_row;
  }
};

struct CooCarryRow {
  Span<const std::int32_t> rows;

  GK_HD std::int32_t operator()(Index tile) const {
    const Index end = (tile + 1) * tile_size;
    return end < rows.size() && rows[end] == rows[end - 1] ? rows[end] : no_row;
  }
};

template <class T>
class TiledProduct : public GpuProduct<T> {
 public:
  void multiply(const Product<T>& product) const final {
    const detail::DeviceScope scope(device_);
    const Carries<T> carries{carry_rows_, carry_sums_};
    const auto blocks = [&](int tiles_each) {
      return static_cast<unsigned>(detail::ceil_div(carry_sums_.size(), tiles_each));
    };
    for (Index i = 0; i < product.count; ++i) {
      launch_tiles(blocks(warps_in_block), carries, product.part(i));
      add_carries<<<blocks(tile_threads), tile_threads, 0, device_.stream()>>>(carries, product.part(i));
      detail::check_launch();
    }
  }
  Index bytes() const final { return bytes_of(starts_, carry_rows_, carry_sums_); }

 protected:
  TiledProduct(const Device& device, Index items)
      : device_(device), carry_sums_(device, detail::ceil_div(items, tile_size)) {}
  Index tiles() const { return carry_sums_.size(); }
  virtual void launch_tiles(unsigned blocks, const Carries<T>& carries, const Product<T>& product) const = 0;

  Device device_;
  Buffer<TileStart> starts_;
  Buffer<std::int32_t> carry_rows_;

 private:
  mutable Buffer<T> carry_sums_;
};

template <class T, class Int>
class TiledCsr final : public TiledProduct<T> {
 public:
  TiledCsr(const Device& device, const CsrView<T, Int>& csr)
      : TiledProduct<T>(device, csr.rows + csr.values.size()), csr_(csr) {
    this->starts_ = tabulate<TileStart>(device, this->tiles() + 1, FindTileStart<Int>{csr.row_offsets});
    this->carry_rows_ =
        tabulate<std::int32_t>(device, this->tiles(), CsrCarryRow<Int>{csr.row_offsets, this->starts_});
  }

 private:
  void launch_tiles(unsigned blocks, const Carries<T>& carries, const Product<T>& product) const override {
    multiply_csr_tiles<<<blocks, tile_threads, 0, this->device_.stream()>>>(csr_, this->starts_.data(),
                                                                            carries, product);
  }

  CsrView<T, Int> csr_;
};

template <class T>
class TiledCoo final : public TiledProduct<T> {
 public:
  TiledCoo(const Device& device, const CooView<T>& coo)
      : TiledProduct<T>(device, coo.values.size()), coo_(coo) {
    this->carry_rows_ = tabulate<std::int32_t>(device, this->tiles(), CooCarryRow{coo.row_indices});
  }

 private:
  void launch_tiles(unsigned blocks, const Carries<T>& carries, const Product<T>& product) const override {
    if (product.beta == T(0)) {
      set_zero(this->device_, product.y);
    } else if (product.beta != T(1)) {
      scale(this->device_, product.beta, product.y);
    }
    add_coo_tiles<<<blocks, tile_threads, 0, this->device_.stream()>>>(coo_, carries, product);
  }

  CooView<T> coo_;
};

}  // namespace

template <class T, class Int>
std::unique_ptr<GpuProduct<T>> make_tiled_product(const Device& device, const CsrView<T, Int>& csr) {
  return std::make_unique<TiledCsr<T, Int>>(device, csr);
}

template <class T>
std::unique_ptr<GpuProduct<T>> make_tiled_product(const Device& device, const CooView<T>& coo) {
  return std::make_unique<TiledCoo<T>>(device, coo);
}

#define GK_INSTANTIATE(T)                                                                      \
  template std::unique_ptr<GpuProduct<T>> make_tiled_product(const Device&,                    \
                                                             const CsrView<T, std::int32_t>&); \
  template std::unique_ptr<GpuProduct<T>> make_tiled_product(const Device&,                    \
                                                             const CsrView<T, std::int64_t>&); \
  template std::unique_ptr<GpuProduct<T>> make_tiled_product(const Device&, const CooView<T>&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse

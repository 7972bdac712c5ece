#include <bit>

#include "boids/kernels.hpp"
#include "boids/steering.hpp"
#include "gridkeel/core/detail/find.cuh"
#include "gridkeel/core/random.hpp"
#include "gridkeel/core/sort.hpp"

namespace gridkeel::sim::boids {
namespace {

template <class T, int Dimensions>
struct Scatter {
  CellGrid<T> grid;
  double min_speed, max_speed;
  Agents<T> agents;
  std::uint64_t seed;

  GK_HD double uniform(Index agent, int draw) const {
    const RandomBits bits = philox(seed, agent, draw);
    return uniform_double(bits.word[0], bits.word[1]);
  }

  // On a sphere, the height is uniform (Archimedes).
  GK_HD void operator()(Index i) const {
    const double speed = min_speed + (max_speed - min_speed) * uniform(i, 3);
    const double height = Dimensions == 3 ? 2 * uniform(i, 4) - 1 : 0;
    const Complex<double> level = std::sqrt(1 - height * height) * detail::phasor<double>(uniform(i, 5));
    const double heading[3] = {level.re, level.im, height};
    GK_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      agents.positions[i * Dimensions + axis] = static_cast<T>(uniform(i, axis) * grid.axes[axis].size);
      agents.velocities[i * Dimensions + axis] = static_cast<T>(speed * heading[axis]);
    }
  }
};

template <class T, int Dimensions>
struct IsStray {
  CellGrid<T> grid;
  Agents<T> agents;

  GK_HD bool operator()(Index i) const {
    const T position = agents.positions[i];
    return !(position >= 0 && position <= grid.axes[i % Dimensions].size &&
             std::abs(agents.velocities[i]) <= static_cast<T>(2 * largest_number));
  }
};

template <class T, int Dimensions>
struct FindKey {
  CellGrid<T> grid;
  Agents<T> agents;
  SortedAgents<T, Dimensions> sorted;

  GK_HD void operator()(Index i) const {
    int slot[3] = {};
    GK_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      slot[axis] = grid.axes[axis].slot_of(grid.axes[axis].cell_of(agents.positions[i * Dimensions + axis]));
    }
    sorted.keys[i] = grid.key(slot[0], slot[1], slot[2]);
    sorted.numbers[i] = static_cast<std::uint32_t>(i);
  }
};

/// Copies an agent to its sorted place. The first of each slot also counts the slot's agents into `starts`.
template <class T, int Dimensions>
struct Gather {
  Agents<T> agents;
  SortedAgents<T, Dimensions> sorted;

  GK_HD void operator()(Index i) const {
    const Index first = Index{sorted.numbers[i]} * Dimensions;
    Agent<T, Dimensions> agent{};
    GK_UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      agent.position[axis] = agents.positions[first + axis];
      agent.velocity[axis] = agents.velocities[first + axis];
    }
    sorted.agents[i] = agent;
    const std::uint32_t key = sorted.keys[i];
    if (i > 0 && sorted.keys[i - 1] == key) return;
    Index end = i + 1;
    while (end < agents.count && sorted.keys[end] == key) ++end;
    sorted.starts[key] = static_cast<std::uint32_t>(end - i);
  }
};

}  // namespace

template <class T, int Dimensions>
void Kernels<T, Dimensions>::scatter(const Device& device, const CellGrid<T>& grid, const FlockRules& rules,
                                     const Agents<T>& agents, std::uint64_t seed) {
  for_each(device, agents.count,
           Scatter<T, Dimensions>{grid, rules.min_speed, rules.max_speed, agents, seed});
}

template <class T, int Dimensions>
std::optional<Index> Kernels<T, Dimensions>::find_stray(const Device& device, const CellGrid<T>& grid,
                                                        const Agents<T>& agents) {
  return detail::find_first(device, agents.count * Dimensions, IsStray<T, Dimensions>{grid, agents});
}

template <class T, int Dimensions>
void Kernels<T, Dimensions>::sort(const Device& device, const CellGrid<T>& grid, const Agents<T>& agents,
                                  const SortedAgents<T, Dimensions>& sorted) {
  for_each(device, agents.count, FindKey<T, Dimensions>{grid, agents, sorted});
  const auto key_bits = static_cast<int>(std::bit_width(static_cast<std::uint32_t>(grid.slots() - 1) | 1U));
  sort_pairs(device, sorted.keys, sorted.numbers, SortOptions{.key_bits = key_bits});
  set_zero(device, sorted.starts);
  for_each(device, agents.count, Gather<T, Dimensions>{agents, sorted});
  exclusive_scan(device, sorted.starts, sorted.starts);
}

template <class T, int Dimensions>
void Kernels<T, Dimensions>::steer(const Device& device, const CellGrid<T>& grid, const FlockRules& rules,
                                   const SortedAgents<T, Dimensions>& sorted, const Agents<T>& agents) {
  const double near = rules.separation_radius;
  const Steer<T, Dimensions> kernel{.grid = grid,
                                    .per_radius_squared = static_cast<T>(1 / (rules.radius * rules.radius)),
                                    .per_separation_squared = static_cast<T>(1 / (near * near)),
                                    .separation = static_cast<T>(rules.separation / near),
                                    .alignment = static_cast<T>(rules.alignment),
                                    .cohesion = static_cast<T>(rules.cohesion),
                                    .min_speed = static_cast<T>(rules.min_speed),
                                    .max_speed = static_cast<T>(rules.max_speed),
                                    .time_step = static_cast<T>(rules.time_step),
                                    .sorted = sorted,
                                    .moved = agents};
  for_each(device, agents.count, kernel, LaunchOptions{.grain = 256});
}

template struct Kernels<float, 2>;
template struct Kernels<float, 3>;
template struct Kernels<double, 2>;
template struct Kernels<double, 3>;

}  // namespace gridkeel::sim::boids

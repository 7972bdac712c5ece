// Which kernel takes a product. The other tests reach each kernel only while these hold.

#include "dense/hopper.hpp"
#include "dense/product_checks.hpp"

namespace gridkeel::testing {
namespace {

using ml::GemmPath;

GemmPath expected_path(const Device& device, bool hopper, const GemmCase& problem) {
  if (!is_gpu(device)) return GemmPath::cpu;
  if (problem.m == 1 || problem.n == 1) return GemmPath::matrix_vector;
  if (!hopper) return GemmPath::cublas;
  if (problem.types.a == Type::float32) return GemmPath::register_tiles;
  const bool aligned = problem.a.spacing == Spacing::aligned && problem.b.spacing == Spacing::aligned;
  const Index bytes = bytes_of(problem.types.a);
  return bytes == 1 || (bytes == 2 && aligned) ? GemmPath::hopper_tensor_cores : GemmPath::cublas;
}

void check_paths(const Device& device, bool hopper) {
  Random random(1);
  for (const Types& types : allowed_types()) {
    for (const auto& [m, n] : {std::pair<Index, Index>{2, 2}, {37, 29}, {1, 29}, {37, 1}}) {
      for (const auto& [a, b] : {std::pair{Spacing::aligned, Spacing::aligned},
                                 {Spacing::shifted, Spacing::aligned},
                                 {Spacing::aligned, Spacing::padded}}) {
        GemmCase description{
            types, m, n, 11, matrix_layout(a, random.coin()), matrix_layout(b, random.coin())};
        description.c = matrix_layout(random.pick(all_spacings), random.coin());
        if (random.coin()) description.batch = description.a_batch = 2;
        CAPTURE(device, description);
        const GemmProblem problem(device, description);
        CHECK(ml::gemm_path(device, problem.a.view(), problem.b.view(), problem.c.view()) ==
              expected_path(device, hopper, description));
      }
    }
  }
}

TEST_CASE("a product's path follows from the device, the types, the shape and the alignment") {
  const Device device = GENERATE(all_devices());
  check_paths(device, is_gpu(device) && is_hopper(device));
  if (is_gpu(device)) check_paths(Device::cuda(0, {.hopper_kernels = false}), false);
}

}  // namespace
}  // namespace gridkeel::testing

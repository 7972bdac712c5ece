gridkeel_add_library(
  sparse
  SOURCES src/generators.cpp
          src/input.cu
          src/matrix.cpp
          src/matrix_state.cpp
          src/pattern.cu
          src/symmetry.cu
          src/cpu/bfs.cpp
          src/cpu/cholesky_factor.cpp
          src/formats/csr.cu
          src/formats/hybrid.cu
          src/formats/sliced_ell.cu
          src/formats/statistics.cu
          src/graph/graph.cu
          src/preconditioners/block_jacobi.cu
          src/preconditioners/chebyshev.cu
          src/preconditioners/diagonal.cu
          src/preconditioners/incomplete_cholesky.cu
  CUDA_SOURCES src/cuda/bfs.cu src/cuda/cholesky_factor.cpp src/cuda/cusparse_product.cpp
               src/cuda/popular_columns.cu src/cuda/sliced_ell_product.cu src/cuda/tiled_product.cu
  PUBLIC gridkeel::core
  PRIVATE fmt::fmt
  CUDA_PRIVATE CUDA::cusparse)

gridkeel_add_library(
  solvers
  SOURCES src/cg.cpp
          src/cg_kernels.cu
          src/cg_recurrence.cpp
          src/report.cpp
          src/multigrid/cycle.cu
          src/multigrid/hierarchy.cu
          src/multigrid/multigrid.cpp
          src/multigrid/unknowns.cu
          src/poisson/box.cpp
          src/poisson/equations.cu
          src/poisson/plan.cu
          src/poisson/residual.cu
          src/poisson/spectrum.cu
          src/poisson/stage.cu
  CUDA_SOURCES src/cuda/periodic_poisson.cu
  PUBLIC gridkeel::core
  PRIVATE fmt::fmt
  CUDA_PRIVATE CUDA::cufft)

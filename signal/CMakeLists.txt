gridkeel_add_library(
  signal
  SOURCES src/points.cu
          src/cpu/spread.cpp
          src/exact/exact_adjoint.cu
          src/mri/scan.cpp
          src/nufft/binning.cu
          src/nufft/deapodization.cu
          src/nufft/design.cpp
          src/nufft/gridder.cu
          src/nufft/nufft.cpp
          src/nufft/window.cpp
  CUDA_SOURCES src/cuda/factored_sum.cu src/cuda/spread.cu
  PUBLIC gridkeel::core
  PRIVATE gridkeel::solvers Eigen3::Eigen fmt::fmt)

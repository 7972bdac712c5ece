gridkeel_add_library(
  solvers
  SOURCES src/cg.cpp src/cg_kernels.cu src/cg_recurrence.cpp src/report.cpp
  PUBLIC gridkeel::core
  PRIVATE fmt::fmt)

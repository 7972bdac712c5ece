gridkeel_add_library(reference SOURCES src/cg.cpp src/compare.cpp src/dft.cpp src/sense.cpp src/sparse.cpp)
target_sources(gridkeel_reference PRIVATE src/lbfgs.cpp)

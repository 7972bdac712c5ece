gridkeel_add_test(
  sparse
  SOURCES bfs.cpp construction.cpp generators.cpp preconditioners.cpp problems.cpp products.cpp
          public_matrices.cpp solving.cpp
  LIBRARIES gridkeel::sparse gridkeel::solvers gridkeel::io gridkeel::reference nlohmann_json::nlohmann_json)
if(GRIDKEEL_HAS_CUDA)
  target_sources(test_sparse PRIVATE guest.cpp)
  target_link_libraries(test_sparse PRIVATE CUDA::cudart)
endif()

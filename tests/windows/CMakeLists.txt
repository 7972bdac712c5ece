gridkeel_add_test(
  windows
  SOURCES convolution_cases.cpp
          convolution_checks.cpp
          convolution_facts.cpp
          convolution_shapes.cpp
          huge.cpp
          planes.cpp
          pooling.cpp
          pooling_checks.cpp
          refusals.cpp
  LIBRARIES test_tensors)
if(GRIDKEEL_HAS_CUDA)
  target_link_libraries(test_windows PRIVATE CUDA::cudart)
endif()

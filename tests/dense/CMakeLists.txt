add_library(test_tensors STATIC tensors.cpp)
target_compile_options(test_tensors PRIVATE ${test_optimisation})
target_link_libraries(test_tensors PUBLIC test_support gridkeel::ml gridkeel::reference)

gridkeel_add_test(
  dense
  SOURCES attention_checks.cpp
          attention_facts.cpp
          attention_shapes.cpp
          far_offsets.cpp
          gemm_options.cpp
          gemm_paths.cpp
          gemm_shapes.cpp
          lora.cpp
          product_checks.cpp
          rope.cpp
          special_products.cpp
          views.cpp
  LIBRARIES test_tensors)
if(GRIDKEEL_HAS_CUDA)
  target_link_libraries(test_dense PRIVATE CUDA::cudart)
endif()

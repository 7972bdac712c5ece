add_executable(gridkeel_bench)
gridkeel_add_sources(
  gridkeel_bench bfs.cpp boids.cpp clustering.cpp colony.cpp heat.cpp lbfgs.cpp life.cpp main.cpp monte_carlo.cpp mri.cpp
  nufft.cpp poisson.cpp process.cpp random_values.cu rastrigin_alone.cu rays.cpp scans.cpp sine_mode.cu timing.cpp
  tree_search.cpp wavelet.cpp)
target_link_libraries(
  gridkeel_bench PRIVATE app_support gridkeel::colony gridkeel::ml gridkeel::signal gridkeel::solvers gridkeel::sparse
                         app_tree_search app_life app_boids gridkeel::sim app_rays)
# The baseline evaluates the very function that the colony does.
set_source_files_properties(rastrigin_alone.cu PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/solvers/colony/src)
# The dense workloads use the library's private headers, and the steps its wrappers of single instructions.
set(dense_sources dense/attention.cpp dense/plain_attention.cu dense/streaming.cpp dense/tensors.cpp)
set(dense_cuda_sources
    dense/cublas_peer.cpp dense/gemm.cpp gemm_steps/1_naive.cu gemm_steps/2_coalesced.cu gemm_steps/3_shared_tiles.cu
    gemm_steps/4_register_tiles.cu gemm_steps/5_tensor_cores.cu gemm_steps/6_wgmma.cu gemm_steps/7_pipeline.cu)
gridkeel_add_sources(gridkeel_bench ${dense_sources})
set_source_files_properties(${dense_sources} ${dense_cuda_sources}
                            PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/ml/src")
target_compile_definitions(gridkeel_bench PRIVATE GRIDKEEL_HAS_CUDA=$<BOOL:${GRIDKEEL_HAS_CUDA}>)
if(GRIDKEEL_HAS_CUDA)
  target_sources(gridkeel_bench PRIVATE cub_peer.cu cusparse_peer.cu sort.cpp sparse.cpp ${dense_cuda_sources})
  # The peer shares the library's owners of cuSPARSE's objects.
  set_source_files_properties(cusparse_peer.cu PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/sparse/src)
  target_link_libraries(gridkeel_bench PRIVATE CUDA::cudart CUDA::cusparse CUDA::cublas CUDA::cublasLt)
endif()
set(layer_sources layers/convolution.cpp layers/cudnn_peer.cpp layers/elementwise.cpp layers/losses.cpp
                  layers/pooling.cpp layers/quantization.cpp layers/row_operator.cpp layers/rows.cpp)
target_sources(gridkeel_bench PRIVATE ${layer_sources})
set_source_files_properties(${layer_sources} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR})

option(GRIDKEEL_CUDNN "Time convolutions beside cuDNN's, where it is found. Only the benchmark uses it" ON)
if(GRIDKEEL_HAS_CUDA AND GRIDKEEL_CUDNN)
  # cudnn_cnn.h came with version 9.
  find_path(GRIDKEEL_CUDNN_INCLUDE_DIR cudnn_cnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(GRIDKEEL_CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
endif()
if(GRIDKEEL_HAS_CUDA AND GRIDKEEL_CUDNN AND GRIDKEEL_CUDNN_INCLUDE_DIR AND GRIDKEEL_CUDNN_LIBRARY)
  set_source_files_properties(layers/cudnn_peer.cpp PROPERTIES COMPILE_DEFINITIONS GRIDKEEL_HAS_CUDNN=1)
  target_include_directories(gridkeel_bench SYSTEM PRIVATE ${GRIDKEEL_CUDNN_INCLUDE_DIR})
  target_link_libraries(gridkeel_bench PRIVATE ${GRIDKEEL_CUDNN_LIBRARY})
else()
  set_source_files_properties(layers/cudnn_peer.cpp PROPERTIES COMPILE_DEFINITIONS GRIDKEEL_HAS_CUDNN=0)
  message(STATUS "gridkeel: the benchmark is built without cuDNN 9, and times convolutions alone")
endif()
add_dependencies(gridkeel_bench mri_recon)

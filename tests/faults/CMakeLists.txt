gridkeel_add_test(
  faults
  SOURCES failing_machine.cpp oversized_input.cpp saved_text.cpp two_threads.cpp ../io/files.cpp
  LIBRARIES app_test_support app_checks gridkeel::io gridkeel::jit HDF5::HDF5 ZLIB::ZLIB Threads::Threads)
add_dependencies(
  test_faults array_sort bayes_classify bee_colony boids_flock cg_solve game_of_life gmm_fit graph_bfs gridkeel_check
  heat_flow kmeans_fit lbfgs_minimize monte_carlo mri_recon mri_simulate poisson_solve ray_trace sparse_multiply
  train_digits tree_search wavelet_transform)
set_source_files_properties(oversized_input.cpp PROPERTIES COMPILE_DEFINITIONS GRIDKEEL_HAS_MATIO=$<BOOL:${GRIDKEEL_MATIO}>)
set_source_files_properties(two_threads.cpp PROPERTIES COMPILE_DEFINITIONS GRIDKEEL_HAS_FFTW=$<BOOL:${GRIDKEEL_FFTW}>)
if(GRIDKEEL_HAS_CUDA)
  target_link_libraries(test_faults PRIVATE CUDA::cudart)
  # It takes all of the GPU's memory, so nothing may run beside it.
  add_test(NAME full_gpu COMMAND test_faults "[full_gpu]")
  set_tests_properties(full_gpu PROPERTIES RUN_SERIAL ON)
endif()

gridkeel_add_test(
  apps
  SOURCES array_sort.cpp
          bee_colony.cpp
          bee_colony_checkpoints.cpp
          bee_colony_jobs.cpp
          bee_colony_parts.cpp
          bee_colony_ranks.cpp
          cg_solve.cpp
          command_line.cpp
          graph_bfs.cpp
          lbfgs_minimize.cpp
          ml_apps.cpp
          ml_parts.cpp
          ml_tables.cpp
          mri_bad_input.cpp
          mri_files.cpp
          mri_methods.cpp
          mri_peers.cpp
          mri_public_scans.cpp
          plot.cpp
          poisson_solve.cpp
          sparse_apps.cpp
          sparse_files.cpp
          sparse_multiply.cpp
          stored.cpp
          train_digits.cpp
          training_parts.cpp
          wavelet_transform.cpp
          ../io/files.cpp
  LIBRARIES app_test_support app_colony app_ml app_poisson gridkeel::io gridkeel::reference HDF5::HDF5 nlohmann_json::nlohmann_json
            pugixml::pugixml ZLIB::ZLIB)
add_dependencies(test_apps bee_colony cg_solve graph_bfs gridkeel_check lbfgs_minimize mri_recon mri_simulate
                 poisson_solve sparse_multiply wavelet_transform)
add_dependencies(test_apps bayes_classify gmm_fit kmeans_fit train_digits)
target_link_libraries(test_apps PRIVATE app_sort app_training)
add_dependencies(test_apps array_sort boids_flock game_of_life heat_flow monte_carlo ray_trace tree_search)
set_source_files_properties(mri_files.cpp PROPERTIES COMPILE_DEFINITIONS GRIDKEEL_HAS_MATIO=$<BOOL:${GRIDKEEL_MATIO}>)

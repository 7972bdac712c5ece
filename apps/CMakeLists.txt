add_library(app_support STATIC common/app.cpp common/columns.cpp common/command_line.cpp common/console.cpp
                               common/signals.cpp plot/axis.cpp plot/canvas.cpp plot/line_plot.cpp plot/svg_text.cpp)
target_include_directories(app_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(app_support PUBLIC gridkeel::io gridkeel::reference fmt::fmt nlohmann_json::nlohmann_json
                                  PRIVATE CLI11::CLI11 Threads::Threads)
# Parsing and printing gain nothing from the optimiser but compile time.
target_compile_options(app_support PRIVATE -O1)

add_library(app_verify STATIC verify/mri.cpp verify/sparse.cpp)
target_link_libraries(app_verify PUBLIC app_support gridkeel::signal gridkeel::sparse)

add_library(app_sparse STATIC sparse/cg_messages.cpp sparse/cg_options.cpp sparse/convergence_plot.cpp
                              sparse/matrix_input.cpp sparse/search_table.cpp)
target_link_libraries(app_sparse PUBLIC app_verify gridkeel::solvers)

add_library(app_poisson STATIC poisson/boundary_text.cpp poisson/input.cpp poisson/options.cpp poisson/outputs.cpp
                               poisson/solving.cpp verify/poisson.cpp)
target_link_libraries(app_poisson PUBLIC app_sparse)
add_library(app_minimize STATIC minimize/box.cpp minimize/lbfgs_options.cpp minimize/lbfgs_summary.cpp
                                minimize/objective_file.cpp verify/minimum.cpp)
target_link_libraries(app_minimize PUBLIC app_support gridkeel::jit gridkeel::solvers)
gridkeel_add_app(lbfgs_minimize SOURCES lbfgs_minimize.cpp LIBRARIES app_minimize)
add_library(
  app_colony STATIC
  colony/checkpoint_file.cpp colony/cost_plot.cpp colony/devices.cpp colony/interruption.cpp colony/launched_job.cpp
  colony/options.cpp colony/problem.cpp colony/progress_report.cpp colony/rank_place.cpp colony/summary.cpp
  verify/colony.cpp)
target_link_libraries(app_colony PUBLIC app_minimize gridkeel::colony)
gridkeel_add_app(bee_colony SOURCES bee_colony.cpp LIBRARIES app_colony)

add_library(
  app_ml STATIC
  ml/categories.cpp ml/column_choice.cpp ml/dataset.cpp ml/options.cpp ml/outputs.cpp ml/picture.cpp ml/projection.cpp
  ml/scoring.cpp plot/scatter_plot.cpp verify/ml.cpp)
target_link_libraries(app_ml PUBLIC app_support gridkeel::ml)
gridkeel_add_app(kmeans_fit SOURCES kmeans_fit.cpp LIBRARIES app_ml)
gridkeel_add_app(gmm_fit SOURCES gmm_fit.cpp LIBRARIES app_ml)
gridkeel_add_app(bayes_classify SOURCES bayes_classify.cpp LIBRARIES app_ml)
add_library(app_training STATIC training/descent.cpp training/examples.cpp training/layers.cpp training/network.cpp
                                training/tensor.cpp verify/network.cpp)
target_link_libraries(app_training PUBLIC app_ml)
gridkeel_add_app(train_digits SOURCES train_digits.cpp training/options.cpp training/report.cpp LIBRARIES app_training)

add_library(app_tree_search STATIC game/board_picture.cpp verify/tree_search.cpp)
target_link_libraries(app_tree_search PUBLIC app_support gridkeel::sim)
gridkeel_add_app(tree_search SOURCES tree_search.cpp LIBRARIES app_tree_search)

gridkeel_add_app(mri_recon SOURCES mri_recon.cpp mri/method_options.cpp LIBRARIES app_verify)
target_sources(mri_recon PRIVATE mri/file_options.cpp mri/scan_summary.cpp)
gridkeel_add_app(mri_simulate SOURCES mri_simulate.cpp LIBRARIES app_verify)
gridkeel_add_app(sparse_multiply SOURCES sparse_multiply.cpp LIBRARIES app_sparse)
gridkeel_add_app(cg_solve SOURCES cg_solve.cpp LIBRARIES app_sparse)
gridkeel_add_app(graph_bfs SOURCES graph_bfs.cpp LIBRARIES app_sparse)
gridkeel_add_app(poisson_solve SOURCES poisson_solve.cpp LIBRARIES app_poisson)
# heat_flow reads its grid as poisson_solve does, which takes the solvers' headers but not their library.
add_library(app_heat STATIC heat/flowing.cpp heat/options.cpp heat/outputs.cpp poisson/boundary_text.cpp
                            poisson/input.cpp verify/heat.cpp)
target_include_directories(app_heat PUBLIC ${PROJECT_SOURCE_DIR}/solvers/include)
target_link_libraries(app_heat PUBLIC app_support gridkeel::sim)
gridkeel_add_app(heat_flow SOURCES heat_flow.cpp LIBRARIES app_heat)
add_library(app_boids STATIC boids/flock_table.cpp boids/flying.cpp boids/options.cpp boids/picture.cpp verify/boids.cpp)
target_link_libraries(app_boids PUBLIC app_support gridkeel::sim)
gridkeel_add_app(boids_flock SOURCES boids_flock.cpp LIBRARIES app_boids)
gridkeel_add_app(
  wavelet_transform
  SOURCES wavelet_transform.cpp wavelet/band_pictures.cpp wavelet/input.cpp wavelet/options.cpp wavelet/outputs.cpp
          wavelet/work.cpp
  LIBRARIES app_poisson)
add_library(app_sort STATIC sort/lines.cpp verify/sorting.cpp)
target_link_libraries(app_sort PUBLIC app_support)
gridkeel_add_app(array_sort SOURCES array_sort.cpp LIBRARIES app_sort)
add_library(app_life STATIC life/options.cpp life/picture.cpp verify/life.cpp)
target_link_libraries(app_life PUBLIC app_support gridkeel::sim)
gridkeel_add_app(game_of_life SOURCES game_of_life.cpp LIBRARIES app_life)
add_library(app_rays STATIC rays/meshes.cpp verify/rays.cpp)
target_link_libraries(app_rays PUBLIC app_support gridkeel::sim)
gridkeel_add_app(ray_trace SOURCES ray_trace.cpp rays/options.cpp LIBRARIES app_rays)
add_library(app_monte_carlo STATIC minimize/box.cpp minimize/objective_file.cpp verify/monte_carlo.cpp)
target_link_libraries(app_monte_carlo PUBLIC app_support gridkeel::sim_jit)
gridkeel_add_app(monte_carlo SOURCES monte_carlo.cpp sampling/history.cpp sampling/options.cpp
                 LIBRARIES app_monte_carlo)

add_library(
  app_checks STATIC
  checks/boids.cpp checks/colony.cpp checks/core.cpp checks/heat.cpp checks/life.cpp checks/minimization.cpp
  checks/ml.cpp checks/monte_carlo.cpp checks/poisson.cpp checks/rays.cpp checks/signal.cpp checks/solvers.cpp
  checks/sparse.cpp checks/tree_search.cpp checks/wavelet.cpp checks/dense.cpp checks/layers.cpp checks/all.cpp)
target_link_libraries(app_checks PUBLIC app_ml app_poisson app_verify gridkeel::colony gridkeel::solvers app_tree_search
                                        app_life app_boids app_heat gridkeel::sim_jit app_rays)
gridkeel_add_app(gridkeel_check SOURCES gridkeel_check.cpp LIBRARIES app_checks)

add_library(app_support STATIC common/app.cpp common/command_line.cpp common/console.cpp)
target_include_directories(app_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(app_support PUBLIC gridkeel::io gridkeel::reference fmt::fmt nlohmann_json::nlohmann_json
                                  PRIVATE CLI11::CLI11 Threads::Threads)
# Parsing and printing gain nothing from the optimiser but compile time.
target_compile_options(app_support PRIVATE -O1)

add_library(app_verify STATIC verify/mri.cpp)
target_link_libraries(app_verify PUBLIC app_support gridkeel::signal)

gridkeel_add_app(mri_recon SOURCES mri_recon.cpp LIBRARIES app_verify)
gridkeel_add_app(mri_simulate SOURCES mri_simulate.cpp LIBRARIES app_verify)
gridkeel_add_app(
  gridkeel_check
  SOURCES gridkeel_check.cpp checks/core.cpp checks/signal.cpp checks/solvers.cpp
  LIBRARIES app_support gridkeel::signal gridkeel::solvers)

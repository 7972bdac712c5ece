find_package(Catch2 REQUIRED)

# Optimising a test's own code costs more time than it saves, and more so with the sanitizers' checks in it.
set(test_optimisation $<IF:$<BOOL:${GRIDKEEL_SANITIZE}>,-O0,-O1>)

add_library(test_support STATIC support/devices.cpp support/environment.cpp support/main.cpp support/mpi.cpp)
target_compile_options(test_support PRIVATE ${test_optimisation})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC Catch2::Catch2 gridkeel::core)
target_compile_definitions(test_support PUBLIC GRIDKEEL_HAS_CUDA=$<BOOL:${GRIDKEEL_HAS_CUDA}>)
set_source_files_properties(support/mpi.cpp PROPERTIES COMPILE_DEFINITIONS
                            "GRIDKEEL_HAS_MPI=$<BOOL:${GRIDKEEL_HAS_MPI}>;GRIDKEEL_HAS_NCCL=$<BOOL:${GRIDKEEL_HAS_NCCL}>")
set_source_files_properties(support/environment.cpp PROPERTIES COMPILE_DEFINITIONS
                            GRIDKEEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# gridkeel_add_test(NAME SOURCES ... LIBRARIES ...) builds the Catch2 program build/tests/test_NAME.
function(gridkeel_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name})
  gridkeel_add_sources(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${arg_LIBRARIES})
  target_compile_options(test_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${test_optimisation}>)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # Sanitizers slow a test tenfold, so the large cases are left to the other presets.
  if(GRIDKEEL_SANITIZE)
    add_test(NAME ${name} COMMAND test_${name} "~[large]")
  else()
    add_test(NAME ${name} COMMAND test_${name})
  endif()
endfunction()

# For tests that run an app.
add_library(app_test_support STATIC apps/program.cpp)
target_compile_options(app_test_support PRIVATE ${test_optimisation})
target_link_libraries(app_test_support PUBLIC test_support gridkeel::io nlohmann_json::nlohmann_json)

foreach(part reference core algorithms jit comm solvers colony sparse signal wavelet ml dense layers windows
             monte_carlo rays life heat boids tree_search io fuzz apps faults)
  add_subdirectory(${part})
endforeach()

if(NOT GRIDKEEL_SANITIZE)
  add_subdirectory(manual)
endif()
if(GRIDKEEL_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GRIDKEEL_TEST_APPS=${PROJECT_BINARY_DIR}/apps")
  if(GRIDKEEL_HAS_CUDA AND CMAKE_CUDA_ARCHITECTURES MATCHES "90a(-real)?(;|$)")
    set_property(TEST python APPEND PROPERTY ENVIRONMENT
                 "GRIDKEEL_TEST_HOPPER_OBJECTS=$<JOIN:$<TARGET_OBJECTS:gridkeel_ml>,:>")
  endif()
endif()

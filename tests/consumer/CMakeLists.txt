# A user's project, built against the installed package by run.sh.
cmake_minimum_required(VERSION 3.22)
project(gridkeel_consumer LANGUAGES CXX)

find_package(gridkeel 0.1 REQUIRED COMPONENTS core solvers signal io reference)
enable_testing()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Werror>")

add_executable(use_libraries use_libraries.cpp)
target_link_libraries(use_libraries PRIVATE gridkeel::solvers gridkeel::signal gridkeel::io gridkeel::reference)
add_test(NAME use_libraries COMMAND use_libraries)

# Every public header compiles on its own, with no include folder but the package's.
get_target_property(include_folder gridkeel::core INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE ${include_folder} ${include_folder}/gridkeel/*.hpp)
add_library(each_header OBJECT)
target_link_libraries(each_header PRIVATE gridkeel::core)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(each_header PRIVATE ${PROJECT_BINARY_DIR}/${header}.cpp)
endforeach()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  add_subdirectory(cuda)
else()
  message(STATUS "skipped: a user's own kernel: nvcc was not found")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not written for our warnings.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(
  _native NB_SUPPRESS_WARNINGS
  src/array.cpp
  src/attention.cpp
  src/boxes.cpp
  src/call.cpp
  src/cg.cpp
  src/gemm.cpp
  src/layers.cpp
  src/minimize.cpp
  src/ml.cpp
  src/module.cpp
  src/mri.cpp
  src/rope.cpp
  src/signal.cpp
  src/sim.cpp
  src/sparse.cpp
  src/tensor.cpp)
target_compile_options(_native PRIVATE ${our_options})
target_compile_definitions(_native PRIVATE GRIDKEEL_HAS_CUDA=$<BOOL:${GRIDKEEL_HAS_CUDA}>)
target_link_libraries(_native PRIVATE gridkeel::colony gridkeel::io gridkeel::ml gridkeel::signal gridkeel::sim
                                      gridkeel::sim_jit gridkeel::solvers gridkeel::sparse)
if(GRIDKEEL_HAS_CUDA)
  target_link_libraries(_native PRIVATE CUDA::cudart)
endif()

# The build folder gets a package that PYTHONPATH can name.
set(package ${CMAKE_CURRENT_BINARY_DIR}/gridkeel)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gridkeel gridkeel/*.py
     gridkeel/*.pyi gridkeel/py.typed)
file(MAKE_DIRECTORY ${package}/torch)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gridkeel/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS _native DESTINATION gridkeel COMPONENT python)
endif()

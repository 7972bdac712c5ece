# The prelude is compiled at run time with each objective file, so the library holds its text.
set(embedded_files "")
foreach(name arguments call contract dual kernels maths program settings team)
  file(READ src/prelude/${name}.hpp text)
  string(APPEND embedded_files "\n{\"${name}.hpp\", R\"prelude(${text})prelude\"},")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/prelude/${name}.hpp)
endforeach()
configure_file(src/prelude_files.cpp.in prelude_files.cpp @ONLY)

# Some versions of CMake have CUDA::nvrtc bring libcuda along, which a machine without a driver lacks.
if(GRIDKEEL_HAS_CUDA)
  add_library(gridkeel_nvrtc UNKNOWN IMPORTED)
  set_target_properties(gridkeel_nvrtc PROPERTIES IMPORTED_LOCATION "${CUDA_nvrtc_LIBRARY}")
endif()

gridkeel_add_library(
  jit
  SOURCES src/diagnostics.cpp src/objective.cpp src/program.cpp src/cpu/cpu_module.cpp src/cpu/system_compiler.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/prelude_files.cpp
  CUDA_SOURCES src/cuda/gpu_module.cpp src/cuda/nvrtc_compiler.cpp
  PUBLIC gridkeel::core
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS}
  CUDA_PRIVATE CUDA::cudart gridkeel_nvrtc)

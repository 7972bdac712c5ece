gridkeel_add_test(jit SOURCES compiler.cpp derivatives.cpp errors.cpp sums.cpp LIBRARIES gridkeel::jit gridkeel::solvers)
if(GRIDKEEL_HAS_CUDA) # NVRTC is tested through the library's own headers, since it needs no GPU.
  target_include_directories(test_jit PRIVATE ${PROJECT_SOURCE_DIR}/core/jit/src)
endif()

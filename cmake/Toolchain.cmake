# Compiler settings shared by every target.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  find_program(GRIDKEEL_CCACHE ccache)
  if(GRIDKEEL_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${GRIDKEEL_CCACHE})
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${GRIDKEEL_CCACHE})
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Without errno, square roots vectorise; without interposition, a library inlines its own functions.
set(host_flags -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND host_flags -Wno-restrict) # g++ 12 warns falsely inside std::string's operator+.
endif()
if(GRIDKEEL_WERROR)
  list(APPEND host_flags -Werror)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
if(GRIDKEEL_SANITIZE)
  list(APPEND host_flags -O1 -g1 -fno-omit-frame-pointer -fsanitize=address -fsanitize=undefined
       -fno-sanitize-recover=all)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND host_flags -Wno-maybe-uninitialized) # Instrumented, the standard library sets it off falsely.
  endif()
  add_link_options(-fsanitize=address -fsanitize=undefined)
endif()
list(JOIN host_flags "," host_flags_for_nvcc)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags};-Wshadow>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_flags_for_nvcc};-lineinfo>")

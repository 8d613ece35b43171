# Builds a project's CUDA sources with cuemu:
#   cmake -B build -DCMAKE_TOOLCHAIN_FILE=PREFIX/lib/cuemu/toolchain.cmake
#
# CMake would identify the compiler by nvcc's banner and internals, so the answers are given here.

get_filename_component(CUEMU_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

set(CMAKE_CUDA_COMPILER "${CMAKE_CURRENT_LIST_DIR}/nvcc")
set(CMAKE_CUDA_COMPILER_ID_RUN TRUE)
set(CMAKE_CUDA_COMPILER_FORCED TRUE)
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION 13.0.0)
set(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION 13.0.0)
set(CMAKE_CUDA_SIMULATE_ID GNU)
set(CMAKE_CUDA_SIZEOF_DATA_PTR 8)
set(CMAKE_CUDA_COMPILER_ABI ELF)
set(CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CUDA_EXTENSIONS_COMPUTED_DEFAULT ON)
set(CMAKE_CUDA_COMPILE_FEATURES "")
foreach(year 03 11 14 17 20)
  set(CMAKE_CUDA${year}_COMPILE_FEATURES cuda_std_${year})
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_${year})
endforeach()
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "CUDA architectures")
set(CMAKE_CUDA_ARCHITECTURES_NATIVE 90)

# The host's compiler links, with the emulator as the CUDA runtime. CMake reads this file once more
# after its own rules for nvcc, which would otherwise replace these.
string(CONCAT CMAKE_CUDA_COMPILER_PRODUCED_OUTPUT
    "#$ LIBRARIES= -lcudart_static\n#$ INCLUDES=\"-I${CUEMU_PREFIX}/include/cuemu/cuda\"\n"
    "g++ -lcudart_static\n")
set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${CMAKE_CURRENT_LIST_FILE}")
set(CUEMU_LIBRARY "${CUEMU_PREFIX}/lib/libcuemu.so.0")
foreach(kind STATIC SHARED)
  set(CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_${kind}
      "${CMAKE_CURRENT_LIST_DIR}/start.o" "${CUEMU_LIBRARY}" pthread
      "-Wl,-rpath,${CUEMU_PREFIX}/lib")
endforeach()

# What find_package(CUDAToolkit) would look for.
set(CMAKE_CUDA_COMPILER_TOOLKIT_ROOT "${CMAKE_CURRENT_LIST_DIR}")
set(CUDAToolkit_INCLUDE_DIR "${CUEMU_PREFIX}/include/cuemu/cuda")
set(CUDAToolkit_INCLUDE_DIRECTORIES "${CUDAToolkit_INCLUDE_DIR}")
set(CUDA_CUDART "${CUEMU_LIBRARY}")
foreach(name cudart cudart_static cuda_driver)
  set(CUDA_${name}_LIBRARY "${CUEMU_LIBRARY}")
endforeach()

# The CUDA headers include others of cuemu's, in C and C++ files too.
foreach(language C CXX)
  # Naming /usr/include would move it ahead of the C++ library, whose #include_next then fails.
  if(NOT CUEMU_PREFIX STREQUAL "/usr")
    list(APPEND CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES "${CUEMU_PREFIX}/include")
  endif()
  list(REMOVE_DUPLICATES CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES)
endforeach()

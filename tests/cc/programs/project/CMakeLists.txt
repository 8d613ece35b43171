cmake_minimum_required(VERSION 3.18)
project(parts LANGUAGES C CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(parts STATIC library.cu)
add_executable(app main.cpp devices.c kernels.cu)
set_target_properties(parts app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_features(app PRIVATE cuda_std_17)
target_link_libraries(app parts CUDA::cudart)

# CUDA alone, which CMake links in another way, and with no word about the runtime.
add_executable(alone alone.cu)

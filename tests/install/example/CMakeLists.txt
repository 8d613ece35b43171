# For a cuemu outside /usr and /usr/local, set CMAKE_PREFIX_PATH to its prefix.
cmake_minimum_required(VERSION 3.20)
project(saxpy C)
find_package(cuemu 0.1 REQUIRED)

cuemu_add_kernel_library(saxpy saxpy.c)
add_executable(test_saxpy test_saxpy.c)
target_link_libraries(test_saxpy cuemu::cuemu cmocka)

enable_testing()
add_test(NAME saxpy COMMAND test_saxpy)

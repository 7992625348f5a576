cmake_minimum_required(VERSION 3.21)
project(llas VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Header-only C++20 tensors and BLAS")

option(LLAS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LLAS_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LLAS_BUILD_BENCHMARKS "Build llas-bench" ${PROJECT_IS_TOP_LEVEL})
option(LLAS_WERROR "Treat warnings in llas's own programs as errors" OFF)

add_library(llas INTERFACE)
add_library(llas::llas ALIAS llas)
target_include_directories(llas INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(llas INTERFACE cxx_std_20)

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(llas INTERFACE OpenMP::OpenMP_CXX)
endif()

add_library(llas_warnings INTERFACE)
target_compile_options(llas_warnings INTERFACE -Wall -Wextra $<$<BOOL:${LLAS_WERROR}>:-Werror>)

if(LLAS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

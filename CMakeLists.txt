cmake_minimum_required(VERSION 3.21)

file(STRINGS include/llas/version.hpp llas_version REGEX "^#define LLAS_VERSION_")
list(TRANSFORM llas_version REPLACE ".* " "")
list(JOIN llas_version . llas_version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/llas/version.hpp)

project(llas VERSION ${llas_version} LANGUAGES CXX
        DESCRIPTION "Header-only C++20 tensors, linear algebra and training")

option(LLAS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LLAS_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LLAS_BUILD_BLAS "Build libblas.so.3 among the examples" ON)
option(LLAS_BUILD_BENCHMARKS "Build llas-bench" ${PROJECT_IS_TOP_LEVEL})
option(LLAS_BUILD_FUZZER "Build llas-fuzz, as tests/fuzz/run does" OFF)
option(LLAS_INSTALL "Add llas to what `cmake --install` installs" ${PROJECT_IS_TOP_LEVEL})
option(LLAS_WERROR "Treat warnings in llas's own programs as errors" OFF)

# The library

include(cmake/llas-dependencies.cmake)

add_library(llas INTERFACE)
add_library(llas::llas ALIAS llas)
target_include_directories(llas INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(llas INTERFACE cxx_std_20)
llas_link_backends(llas)

llas_find_jsoncpp()
if(TARGET JsonCpp::JsonCpp)
  add_library(llas_io INTERFACE)
  add_library(llas::io ALIAS llas_io)
  target_link_libraries(llas_io INTERFACE llas::llas JsonCpp::JsonCpp)
else()
  message(STATUS "llas: jsoncpp was not found, so there is no llas::io")
endif()

llas_find_libzip()
if(TARGET llas::libzip)
  add_library(llas_npz INTERFACE)
  add_library(llas::npz ALIAS llas_npz)
  target_link_libraries(llas_npz INTERFACE llas::llas llas::libzip)
else()
  message(STATUS "llas: libzip was not found, so there is no llas::npz")
endif()

if(LLAS_INSTALL)
  include(cmake/install.cmake)
endif()

# Our own programs

# They are built as users are told to build: plain -O2, and never -march.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(PREPEND CMAKE_CXX_FLAGS "-O2 ")
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
# Each source file compiles the kernels that it calls, so a program builds much faster as one.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# GCC then collects its garbage only past 2 GB, which saves time on files as large as these.
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=2097152>)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(llas_warnings INTERFACE)
target_compile_options(llas_warnings INTERFACE -Wall -Wextra $<$<BOOL:${LLAS_WERROR}>:-Werror>)

if(LLAS_BUILD_TESTS)
  enable_testing()
endif()
if(LLAS_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LLAS_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(LLAS_BUILD_TESTS)
  add_subdirectory(tests)
endif()

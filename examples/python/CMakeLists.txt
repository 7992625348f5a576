# A project of its own, as a Python module that uses llas would be. docs/interop.md has the commands.
cmake_minimum_required(VERSION 3.21)
project(lesson LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITEARCH}/nanobind/cmake)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED HINTS ${Python_SITEARCH}/tvm_ffi/include)
add_subdirectory(../.. llas)

nanobind_add_module(lesson NB_SUPPRESS_WARNINGS NOMINSIZE lesson.cpp)
target_include_directories(lesson SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(lesson PRIVATE llas::llas)

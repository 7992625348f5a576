# A user's project, which builds each file in PROGRAMS with the llas in TREE.
cmake_minimum_required(VERSION 3.21)
project(release_programs LANGUAGES CXX)

set(LLAS_BUILD_EXAMPLES ON)
add_subdirectory(${TREE} llas EXCLUDE_FROM_ALL)

file(GLOB sources ${PROGRAMS}/*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM program)
  add_executable(old_${program} ${source})
  set_target_properties(old_${program} PROPERTIES OUTPUT_NAME ${program})
  target_compile_options(old_${program} PRIVATE -Wall -Wextra -Werror)
  target_link_libraries(old_${program} PRIVATE llas::io)
endforeach()
target_link_libraries(old_onnx_1 PRIVATE llas_onnx)

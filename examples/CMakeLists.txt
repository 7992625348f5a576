# The teaching programs: one file each, and each runs as a test.
file(GLOB lessons CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS lessons)
  cmake_path(GET source STEM lesson)
  add_executable(${lesson} ${source})
  target_link_libraries(${lesson} PRIVATE llas::llas llas_warnings)
  add_test(NAME example.${lesson} COMMAND ${lesson})
endforeach()

add_subdirectory(image)
add_subdirectory(hub)
add_subdirectory(cli)
add_subdirectory(vit)
add_subdirectory(onnx)
# Through the cblas route, the library would call itself.
if(LLAS_BUILD_BLAS AND NOT LLAS_USE_CBLAS AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(blas)
endif()

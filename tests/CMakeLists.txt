set(LLAS_TEST_SUITES "*" CACHE STRING "The folders of tests/ to build, such as blas;nn")

find_package(doctest REQUIRED)

add_library(llas_test_main STATIC support/main.cpp)
target_link_libraries(llas_test_main PUBLIC llas::llas llas_warnings doctest::doctest)
target_include_directories(llas_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(llas_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(llas_isas portable neon)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(llas_isas portable avx2 avx512)
else()
  set(llas_isas portable)
endif()

# Builds the tests that are labelled "kernels".
add_custom_target(kernel_tests)

# llas_add_test(NAME [EACH_ISA] [PROGRAM SHARED] SOURCES ... [LIBRARIES ...]) builds test_NAME.
# Suites that call the same kernels compile them once, by naming one PROGRAM, which is test_SHARED.
# With EACH_ISA the suite runs once per instruction set, labelled "kernels", and is reported as
# skipped where the CPU lacks one.
function(llas_add_test name)
  cmake_parse_arguments(arg "EACH_ISA" "PROGRAM" "SOURCES;LIBRARIES" ${ARGN})
  set(program test_${name})
  set(filter "")
  if(arg_PROGRAM)
    set(program test_${arg_PROGRAM})
    set(filter --source-file=*/tests/${name}/*)
  endif()
  if(NOT TARGET ${program})
    add_executable(${program})
  endif()
  target_sources(${program} PRIVATE ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE llas_test_main ${arg_LIBRARIES})
  if(NOT arg_EACH_ISA)
    add_test(NAME ${name} COMMAND ${program} ${filter})
    return()
  endif()
  add_dependencies(kernel_tests ${program})
  foreach(isa IN LISTS llas_isas)
    add_test(NAME ${name}.${isa} COMMAND ${program} ${filter})
    set_tests_properties(${name}.${isa} PROPERTIES ENVIRONMENT LLAS_ISA=${isa}
      SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "test cases: +0 " LABELS kernels)
  endforeach()
endfunction()

list(TRANSFORM LLAS_TEST_SUITES APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
list(TRANSFORM suites REPLACE /CMakeLists.txt "")
if(NOT LLAS_BUILD_EXAMPLES)
  list(REMOVE_ITEM suites fuzz hub image libblas limits onnx vit)
endif()
add_custom_target(test_suites)
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
  get_directory_property(programs DIRECTORY ${suite} BUILDSYSTEM_TARGETS)
  if(programs)
    add_dependencies(test_suites ${programs})
  endif()
endforeach()

# Debian's testers and its reference library have 32-bit integers.
if(NOT TARGET llas_blas OR LLAS_BLAS_ILP64)
  return()
endif()
set(reference /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)

llas_add_test(libblas EACH_ISA SOURCES reference_test.cpp conventions_test.cpp
  LIBRARIES llas_blas ${CMAKE_DL_LIBS})
target_compile_definitions(test_libblas PRIVATE REFERENCE_BLAS="${reference}/libblas.so.3")

add_test(NAME libblas.symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh
  $<TARGET_SONAME_FILE:llas_blas> ${reference}/libblas.so.3)
set_tests_properties(libblas.symbols PROPERTIES SKIP_RETURN_CODE 77)

# Like every test program, test_libblas exits with 77 if the CPU lacks the instruction set.
foreach(isa IN LISTS llas_isas)
  add_test(NAME netlib.${isa} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netlib.sh
    $<TARGET_SONAME_FILE:llas_blas> ${reference} $<TARGET_FILE:test_libblas> --no-run)
  set_tests_properties(netlib.${isa} PROPERTIES ENVIRONMENT LLAS_ISA=${isa} SKIP_RETURN_CODE 77)
endforeach()

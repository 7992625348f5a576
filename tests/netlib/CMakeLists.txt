# The shim would call itself through the cblas route.
if(LLAS_USE_CBLAS)
  return()
endif()

add_library(netlib_shim MODULE shim.cpp)
target_link_libraries(netlib_shim PRIVATE llas::llas llas_warnings)
add_test(NAME netlib COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:netlib_shim>
                             /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)
set_tests_properties(netlib PROPERTIES SKIP_RETURN_CODE 77)

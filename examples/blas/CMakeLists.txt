# libblas.so.3: llas in the place of the system's BLAS.
option(LLAS_BLAS_ILP64 "Build libblas64.so.3, whose integers have 64 bits, instead" OFF)

add_library(llas_blas SHARED real.cpp complex.cpp xerbla.cpp)
target_include_directories(llas_blas PRIVATE ..)
target_compile_definitions(llas_blas PRIVATE $<$<BOOL:${LLAS_BLAS_ILP64}>:LLAS_BLAS_ILP64>)
target_link_libraries(llas_blas PRIVATE llas::llas llas_warnings)
# OpenMP's threads outlive a dlclose, so the code that they run must stay too.
target_link_options(llas_blas PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(llas_blas PROPERTIES
  OUTPUT_NAME $<IF:$<BOOL:${LLAS_BLAS_ILP64}>,blas64,blas>
  SOVERSION 3
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VISIBILITY_INLINES_HIDDEN ON
  UNITY_BUILD OFF)

# In a folder of its own, so that it serves only the programs that are pointed there.
if(LLAS_INSTALL)
  install(TARGETS llas_blas LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/llas
          COMPONENT blas EXCLUDE_FROM_ALL)
endif()

# The library's optional dependencies. The source tree and the installed package both read this
# file, so the choices belong to the project that uses llas, not to whoever packaged it.

option(LLAS_USE_OPENMP "Use threads if the compiler has OpenMP" ON)
option(LLAS_USE_CBLAS "Send plain float and double calls to a cblas, such as OpenBLAS" OFF)

# Adds OpenMP and a cblas to the interface of `target`, as the options ask.
function(llas_link_backends target)
  if(LLAS_USE_OPENMP)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
    else()
      message(STATUS "llas: OpenMP was not found, so it will use one thread")
    endif()
  endif()

  if(LLAS_USE_CBLAS)
    find_path(LLAS_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas blis REQUIRED)
    find_library(LLAS_CBLAS_LIBRARY NAMES openblas cblas blis blas REQUIRED)
    target_compile_definitions(${target} INTERFACE $<BUILD_INTERFACE:LLAS_USE_CBLAS>)
    target_include_directories(${target} SYSTEM INTERFACE
                               $<BUILD_INTERFACE:${LLAS_CBLAS_INCLUDE_DIR}>)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:${LLAS_CBLAS_LIBRARY}>)
  endif()
endfunction()

# Defines JsonCpp::JsonCpp if jsoncpp is installed. Its 1.9.5 package fails when loaded twice.
function(llas_find_jsoncpp)
  if(NOT TARGET JsonCpp::JsonCpp)
    set(CMAKE_POLICY_VERSION_MINIMUM 3.5)  # or CMake 4 refuses that package
    find_package(jsoncpp CONFIG QUIET)
  endif()
endfunction()

# Defines llas::libzip if libzip is installed. Debian's package file fails without libzip's tools.
function(llas_find_libzip)
  if(TARGET llas::libzip)
    return()
  endif()
  find_path(LLAS_LIBZIP_INCLUDE_DIR zip.h)
  find_library(LLAS_LIBZIP_LIBRARY zip)
  if(LLAS_LIBZIP_INCLUDE_DIR AND LLAS_LIBZIP_LIBRARY)
    add_library(llas::libzip INTERFACE IMPORTED GLOBAL)
    target_include_directories(llas::libzip INTERFACE ${LLAS_LIBZIP_INCLUDE_DIR})
    target_link_libraries(llas::libzip INTERFACE ${LLAS_LIBZIP_LIBRARY})
  endif()
endfunction()

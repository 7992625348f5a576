# find_package(llas) defines llas::llas; with COMPONENTS io also llas::io, which needs jsoncpp.
# llas::npz is defined wherever libzip is found, and COMPONENTS npz insists on it.
# llas::onnx is defined if the ONNX engine was installed too.

cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/llas-dependencies.cmake")

if(NOT TARGET llas::llas)
  include("${CMAKE_CURRENT_LIST_DIR}/llas-targets.cmake")
  llas_link_backends(llas::llas)
  include("${CMAKE_CURRENT_LIST_DIR}/llas-onnx-targets.cmake" OPTIONAL)
endif()

if("io" IN_LIST llas_FIND_COMPONENTS)
  llas_find_jsoncpp()
  if(TARGET JsonCpp::JsonCpp AND NOT TARGET llas::io)
    add_library(llas::io INTERFACE IMPORTED)
    target_link_libraries(llas::io INTERFACE llas::llas JsonCpp::JsonCpp)
  endif()
endif()

llas_find_libzip()
if(TARGET llas::libzip AND NOT TARGET llas::npz)
  add_library(llas::npz INTERFACE IMPORTED)
  target_link_libraries(llas::npz INTERFACE llas::llas llas::libzip)
endif()

foreach(llas_component IN LISTS llas_FIND_COMPONENTS)
  if(TARGET llas::${llas_component})
    set(llas_${llas_component}_FOUND TRUE)
  elseif(llas_FIND_REQUIRED_${llas_component})
    set(llas_FOUND FALSE)
    set(llas_NOT_FOUND_MESSAGE
        "No component '${llas_component}'. There are io, which needs jsoncpp, npz, which needs libzip, and onnx, which is installed on its own.")
  endif()
endforeach()

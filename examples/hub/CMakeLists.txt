find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_library(llas_hub STATIC
  cache.cpp checksum.cpp client.cpp environment.cpp file_lock.cpp http.cpp repository.cpp)
target_include_directories(llas_hub PUBLIC ..)
target_link_libraries(llas_hub PUBLIC llas::llas
                               PRIVATE llas::io llas_warnings CURL::libcurl OpenSSL::Crypto)

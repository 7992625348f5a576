find_package(CLI11 REQUIRED)

add_library(llas_cli STATIC preprocessing_options.cpp)
target_link_libraries(llas_cli PUBLIC llas_image CLI11::CLI11 PRIVATE llas_warnings)

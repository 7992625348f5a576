find_package(CLI11 REQUIRED)

add_library(llas_cli STATIC
  arguments.cpp file_series.cpp file_uses.cpp json_line.cpp labels.cpp preprocessing_options.cpp)
target_link_libraries(llas_cli PUBLIC llas::io llas_image CLI11::CLI11 PRIVATE llas_warnings)

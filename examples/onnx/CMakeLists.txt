find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

add_library(llas_onnx STATIC
  array.cpp graph.cpp literal.cpp model.cpp operator.cpp optimize.cpp reader.cpp trace.cpp
  operators/elementwise.cpp operators/images.cpp operators/layout.cpp operators/products.cpp
  operators/reductions.cpp operators/resize.cpp operators/shapes.cpp)
target_include_directories(llas_onnx PUBLIC ..)
target_include_directories(llas_onnx SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(llas_onnx PUBLIC llas::llas PRIVATE llas_warnings)

add_executable(llas-onnx
  commands/classes.cpp commands/compare.cpp commands/dump.cpp commands/emit.cpp
  commands/generated_files.cpp commands/inputs.cpp commands/inspect.cpp commands/main.cpp
  commands/run.cpp)
target_link_libraries(llas-onnx PRIVATE llas_onnx llas::io llas_cli llas_warnings)

find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

add_library(llas_onnx STATIC
  array.cpp compiler.cpp contrib.cpp functions.cpp graph.cpp model.cpp operator.cpp optimize.cpp
  order.cpp patterns.cpp port.cpp program.cpp qdq.cpp reader.cpp registry.cpp unsupported.cpp value.cpp
  operators/arithmetic.cpp operators/attention.cpp operators/boxes.cpp operators/control.cpp
  operators/convolution.cpp operators/creation.cpp operators/determinant.cpp operators/indexing.cpp
  operators/integer_products.cpp operators/losses.cpp operators/low_bit_products.cpp
  operators/normalization.cpp operators/pooling.cpp operators/products.cpp operators/quantization.cpp
  operators/recurrent.cpp operators/reductions.cpp operators/resize.cpp operators/shapes.cpp
  operators/signal.cpp operators/transformer.cpp operators/unary.cpp operators/vision.cpp
  operators/window.cpp)
target_include_directories(llas_onnx PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/examples>)
target_include_directories(llas_onnx SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(llas_onnx PUBLIC llas::llas PRIVATE $<BUILD_INTERFACE:llas_warnings>)
add_library(llas::onnx ALIAS llas_onnx)
if(LLAS_INSTALL)
  include(${PROJECT_SOURCE_DIR}/cmake/install-onnx.cmake)
endif()

add_executable(llas-onnx
  commands/array_files.cpp commands/classes.cpp commands/compare.cpp commands/dump.cpp
  commands/inputs.cpp commands/inspect.cpp commands/literal.cpp commands/main.cpp commands/run.cpp
  commands/emit/elementwise.cpp commands/emit/emit.cpp commands/emit/generated_files.cpp
  commands/emit/layers.cpp commands/emit/layout.cpp commands/emit/model_source.cpp
  commands/emit/reductions.cpp commands/emit/term.cpp)
target_link_libraries(llas-onnx PRIVATE llas_onnx llas::io llas_cli llas_warnings)

add_executable(llas-onnx-worker EXCLUDE_FROM_ALL tools/worker.cpp commands/array_files.cpp)
target_link_libraries(llas-onnx-worker PRIVATE llas_onnx llas_warnings)

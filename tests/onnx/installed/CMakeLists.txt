cmake_minimum_required(VERSION 3.21)
project(onnx_consumer LANGUAGES CXX)

find_package(llas REQUIRED COMPONENTS onnx)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE llas::onnx)

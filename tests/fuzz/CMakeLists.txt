# It needs Clang and its flags, which ./run gives it. CI lints it, but does not run it.
if(LLAS_BUILD_FUZZER)
  add_executable(llas-fuzz main.cpp targets.cpp)
  target_include_directories(llas-fuzz PRIVATE ..)
  target_compile_definitions(llas-fuzz PRIVATE TESTS="${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(llas-fuzz PRIVATE llas::npz llas_onnx llas_vit llas_warnings)
  target_link_options(llas-fuzz PRIVATE -fsanitize=fuzzer)
endif()

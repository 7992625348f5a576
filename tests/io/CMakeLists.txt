llas_add_test(io SOURCES files_test.cpp saving_test.cpp LIBRARIES llas::io)
target_compile_definitions(test_io PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_executable(write_samples write_samples.cpp)
target_link_libraries(write_samples PRIVATE llas::io llas_warnings)

llas_add_test(io SOURCES files_test.cpp saving_test.cpp stored_tensor_test.cpp LIBRARIES llas::io)
target_compile_definitions(test_io PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# A program of its own, so that no other file can supply a definition that the header lacks.
llas_add_test(npy_alone SOURCES npy_alone_test.cpp)
target_compile_definitions(test_npy_alone PRIVATE OUTPUT_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

add_executable(write_samples write_samples.cpp)
target_link_libraries(write_samples PRIVATE llas::io llas_warnings)

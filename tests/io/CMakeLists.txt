llas_add_test(io SOURCES csv_test.cpp files_test.cpp saving_test.cpp stored_tensor_test.cpp
              LIBRARIES llas::io)
target_compile_definitions(test_io PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# A program of its own, so that no other file can supply a definition that the header lacks.
llas_add_test(npy_alone SOURCES npy_alone_test.cpp)
target_compile_definitions(test_npy_alone PRIVATE OUTPUT_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

if(NOT TARGET llas::npz)
  add_test(NAME npz COMMAND ${CMAKE_COMMAND} -E echo "skipped: libzip was not found")
  set_tests_properties(npz PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:")
  return()
endif()

target_sources(test_io PRIVATE npz_test.cpp npz_large_test.cpp)
target_link_libraries(test_io PRIVATE llas::npz)
add_test(NAME npz_large COMMAND test_io --no-skip "--test-case=*past 4 GB*")
set_tests_properties(npz_large PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: set")

add_executable(write_samples write_samples.cpp)
target_link_libraries(write_samples PRIVATE llas::io llas::npz llas_warnings)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_executable(numpy_cases main.cpp arrange.cpp elementwise.cpp fft.cpp indexing.cpp order.cpp
  products.cpp statistics.cpp)
target_link_libraries(numpy_cases PRIVATE llas::llas llas_warnings)
target_include_directories(numpy_cases PRIVATE ..)
add_dependencies(kernel_tests numpy_cases)

foreach(isa IN LISTS llas_isas)
  add_test(NAME numpy.${isa} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
           ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:numpy_cases>)
  set_tests_properties(numpy.${isa} PROPERTIES
    ENVIRONMENT LLAS_ISA=${isa} SKIP_RETURN_CODE 77 LABELS kernels)
endforeach()

# The bits that a cblas gives may depend on its own threads.
if(NOT LLAS_USE_CBLAS)
  llas_add_test(threads EACH_ISA PROGRAM routines
    SOURCES contention_test.cpp every_routine.cpp threads_test.cpp)
endif()

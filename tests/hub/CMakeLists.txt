find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

foreach(topic cache environment python_client transfer)
  add_test(NAME hub.${topic}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${topic}_test.py)
  set_tests_properties(hub.${topic} PROPERTIES
    ENVIRONMENT LLAS_VIT=$<TARGET_FILE:llas-vit> SKIP_RETURN_CODE 77)
endforeach()

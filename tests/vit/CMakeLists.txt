llas_add_test(vit EACH_ISA SOURCES gguf_test.cpp model_test.cpp settings_test.cpp training_test.cpp
              LIBRARIES llas_vit)
target_compile_definitions(test_vit PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_test(NAME vit.cli COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.sh $<TARGET_FILE:llas-vit>)
add_test(NAME vit.settings_cli
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/settings_cli_test.sh $<TARGET_FILE:llas-vit>)
add_test(NAME vit.finetune COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/finetune_test.sh $<TARGET_FILE:llas-vit>)
add_test(NAME vit.outputs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outputs_test.sh $<TARGET_FILE:llas-vit>)
set_tests_properties(vit.outputs PROPERTIES SKIP_RETURN_CODE 77)

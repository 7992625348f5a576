file(READ ../data/imagenet_labels.txt labels)
file(CONFIGURE OUTPUT imagenet_labels.inc CONTENT "R\"labels(@labels@)labels\"\n" @ONLY)

add_library(llas_vit STATIC
  build_model.cpp checkpoint.cpp hub.cpp model.cpp positions.cpp
  formats/classes.cpp formats/ggml_tensors.cpp formats/gguf_reader.cpp formats/gguf_writer.cpp
  formats/image_processor.cpp formats/timm.cpp formats/transformers.cpp
  formats/transformers_writer.cpp formats/vit_cpp_reader.cpp formats/vit_cpp_writer.cpp
  training/loss_plot.cpp training/trainable_model.cpp training/trainer.cpp)
target_include_directories(llas_vit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(llas_vit PUBLIC llas::io llas_hub llas_image PRIVATE llas_warnings)

add_executable(llas-vit
  commands/classify.cpp commands/dataset.cpp commands/finetune.cpp commands/main.cpp
  commands/picture_batch.cpp commands/picture_list.cpp commands/quantize.cpp commands/run_folder.cpp)
target_link_libraries(llas-vit PRIVATE llas_vit llas_cli llas_warnings)

find_package(JPEG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libexif libwebp libwebpdemux)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

add_library(llas_image STATIC
  bmp.cpp file.cpp gif.cpp heat_map.cpp image.cpp jpeg.cpp orientation.cpp png.cpp pnm.cpp
  preprocess.cpp resize.cpp stb.cpp webp.cpp)
target_include_directories(llas_image PUBLIC ..)
target_include_directories(llas_image SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(llas_image PUBLIC llas::llas
                                 PRIVATE llas_warnings JPEG::JPEG PkgConfig::codecs)
# A fused multiply-add could round a filter weight differently from one CPU to the next.
target_compile_options(llas_image PRIVATE -ffp-contract=off)

find_package(GIF 5.1 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET
  libexif libpng libtiff-4>=4.5 libwebp libwebpdemux zlib)

add_library(llas_image STATIC
  file.cpp heat_map.cpp image.cpp preprocess.cpp resize.cpp
  codecs/avif.cpp codecs/bmp.cpp codecs/gif.cpp codecs/heic.cpp codecs/jpeg.cpp
  codecs/orientation.cpp codecs/png.cpp codecs/png_orientation.cpp codecs/pnm.cpp codecs/tiff.cpp
  codecs/webp.cpp)
target_include_directories(llas_image PUBLIC ..)
target_link_libraries(llas_image
  PUBLIC llas::llas
  PRIVATE llas_warnings GIF::GIF JPEG::JPEG PkgConfig::codecs ${CMAKE_DL_LIBS})
# A fused multiply-add could round a filter weight differently from one CPU to the next.
target_compile_options(llas_image PRIVATE -ffp-contract=off)

# load_when_needed(MODULE VERSION) compiles against a library without linking it, and defines
# MODULE_NAME as the file to load: the one of this major version, which updates keep in place.
function(load_when_needed module version)
  pkg_check_modules(${module} REQUIRED ${module}>=${version})
  list(GET ${module}_LINK_LIBRARIES 0 library)
  file(REAL_PATH ${library} library)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" library ${library})
  string(TOUPPER ${module} prefix)
  target_compile_definitions(llas_image PRIVATE ${prefix}_NAME="${library}")
  target_include_directories(llas_image SYSTEM PRIVATE ${${module}_INCLUDE_DIRS})
endfunction()
load_when_needed(libavif 0.11)
load_when_needed(libheif 1.15)

find_package(JPEG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libexif libwebp libwebpdemux)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(llas_image STATIC ${sources})
target_include_directories(llas_image PUBLIC ..)
target_include_directories(llas_image SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(llas_image PUBLIC llas::llas
                                 PRIVATE llas_warnings JPEG::JPEG PkgConfig::codecs)

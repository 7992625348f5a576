# `cmake --install` and `cpack`: the headers, and the files that let CMake and pkg-config find them.
# Nothing installed depends on the machine or on the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/llas)
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(DIRECTORY include/llas TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/llas)
install(FILES tools/gdb/llas_printers.py DESTINATION ${CMAKE_INSTALL_DATADIR}/llas/gdb)

install(TARGETS llas EXPORT llas INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT llas NAMESPACE llas:: FILE llas-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(llas-config-version.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/llas-config.cmake cmake/llas-dependencies.cmake
              ${PROJECT_BINARY_DIR}/llas-config-version.cmake
        DESTINATION ${package_dir})

cmake_path(ABSOLUTE_PATH pkgconfig_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE full_pkgconfig_dir)
file(RELATIVE_PATH pkgconfig_to_include ${full_pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(module llas llas-io llas-npz)
  configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${pkgconfig_dir})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME llas-${PROJECT_VERSION})
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()

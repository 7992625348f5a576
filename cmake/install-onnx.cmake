# `cmake --install BUILD --component onnx`: the ONNX engine, beside an installed llas. It is a
# component of its own because, unlike the headers, it has to be built first.

set(onnx_component COMPONENT onnx EXCLUDE_FROM_ALL)
# In a folder of its own, as ONNX's own package also has headers under onnx/.
set(onnx_include_dir ${CMAKE_INSTALL_INCLUDEDIR}/llas-onnx)

set_target_properties(llas_onnx PROPERTIES EXPORT_NAME onnx)
install(TARGETS llas_onnx EXPORT llas-onnx ARCHIVE ${onnx_component}
        INCLUDES DESTINATION ${onnx_include_dir})
install(FILES array.hpp graph.hpp model.hpp operator.hpp port.hpp value.hpp
        DESTINATION ${onnx_include_dir}/onnx ${onnx_component})
install(EXPORT llas-onnx NAMESPACE llas:: FILE llas-onnx-targets.cmake
        DESTINATION ${package_dir} ${onnx_component})

target_include_directories(${target} SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR}) # for onnx/

esesim_test(onnx ${sources})
target_link_libraries(test_onnx PRIVATE ONNX::onnx)  # for its parser of graphs written as text

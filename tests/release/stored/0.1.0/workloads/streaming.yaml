onnx: cell.onnx
state: {h0: hn}

weights: cell.safetensors
layers:
  - {type: gru, name: cell}
  - {type: fc, name: head}

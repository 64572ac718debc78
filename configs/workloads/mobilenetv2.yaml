# MobileNetV2 for 224 x 224, under torchvision's names: 3,469,760 synthetic weights and 300,774,272
# multiply-adds. A copy with a `weights:` line runs a trained checkpoint.
input: [3, 224, 224]
layers:
  - {type: conv, name: features.0.0, batch_norm: features.0.1, outputs: 32, kernel: 3, stride: 2, padding: 1, activation: relu6}

  - {type: conv, name: features.1.conv.0.0, batch_norm: features.1.conv.0.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.1.conv.1, batch_norm: features.1.conv.2, outputs: 16, kernel: 1}

  - {type: conv, name: features.2.conv.0.0, batch_norm: features.2.conv.0.1, outputs: 96, kernel: 1, activation: relu6}
  - {type: conv, name: features.2.conv.1.0, batch_norm: features.2.conv.1.1, groups: depthwise, kernel: 3, stride: 2, padding: 1, activation: relu6}
  - {type: conv, name: features.2.conv.2, batch_norm: features.2.conv.3, outputs: 24, kernel: 1}

  - {type: conv, name: features.3.conv.0.0, batch_norm: features.3.conv.0.1, outputs: 144, kernel: 1, activation: relu6}
  - {type: conv, name: features.3.conv.1.0, batch_norm: features.3.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.3.conv.2, batch_norm: features.3.conv.3, outputs: 24, kernel: 1}
  - {type: add, name: features.3, with: features.2.conv.2}

  - {type: conv, name: features.4.conv.0.0, batch_norm: features.4.conv.0.1, outputs: 144, kernel: 1, activation: relu6}
  - {type: conv, name: features.4.conv.1.0, batch_norm: features.4.conv.1.1, groups: depthwise, kernel: 3, stride: 2, padding: 1, activation: relu6}
  - {type: conv, name: features.4.conv.2, batch_norm: features.4.conv.3, outputs: 32, kernel: 1}

  - {type: conv, name: features.5.conv.0.0, batch_norm: features.5.conv.0.1, outputs: 192, kernel: 1, activation: relu6}
  - {type: conv, name: features.5.conv.1.0, batch_norm: features.5.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.5.conv.2, batch_norm: features.5.conv.3, outputs: 32, kernel: 1}
  - {type: add, name: features.5, with: features.4.conv.2}

  - {type: conv, name: features.6.conv.0.0, batch_norm: features.6.conv.0.1, outputs: 192, kernel: 1, activation: relu6}
  - {type: conv, name: features.6.conv.1.0, batch_norm: features.6.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.6.conv.2, batch_norm: features.6.conv.3, outputs: 32, kernel: 1}
  - {type: add, name: features.6, with: features.5}

  - {type: conv, name: features.7.conv.0.0, batch_norm: features.7.conv.0.1, outputs: 192, kernel: 1, activation: relu6}
  - {type: conv, name: features.7.conv.1.0, batch_norm: features.7.conv.1.1, groups: depthwise, kernel: 3, stride: 2, padding: 1, activation: relu6}
  - {type: conv, name: features.7.conv.2, batch_norm: features.7.conv.3, outputs: 64, kernel: 1}

  - {type: conv, name: features.8.conv.0.0, batch_norm: features.8.conv.0.1, outputs: 384, kernel: 1, activation: relu6}
  - {type: conv, name: features.8.conv.1.0, batch_norm: features.8.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.8.conv.2, batch_norm: features.8.conv.3, outputs: 64, kernel: 1}
  - {type: add, name: features.8, with: features.7.conv.2}

  - {type: conv, name: features.9.conv.0.0, batch_norm: features.9.conv.0.1, outputs: 384, kernel: 1, activation: relu6}
  - {type: conv, name: features.9.conv.1.0, batch_norm: features.9.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.9.conv.2, batch_norm: features.9.conv.3, outputs: 64, kernel: 1}
  - {type: add, name: features.9, with: features.8}

  - {type: conv, name: features.10.conv.0.0, batch_norm: features.10.conv.0.1, outputs: 384, kernel: 1, activation: relu6}
  - {type: conv, name: features.10.conv.1.0, batch_norm: features.10.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.10.conv.2, batch_norm: features.10.conv.3, outputs: 64, kernel: 1}
  - {type: add, name: features.10, with: features.9}

  - {type: conv, name: features.11.conv.0.0, batch_norm: features.11.conv.0.1, outputs: 384, kernel: 1, activation: relu6}
  - {type: conv, name: features.11.conv.1.0, batch_norm: features.11.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.11.conv.2, batch_norm: features.11.conv.3, outputs: 96, kernel: 1}

  - {type: conv, name: features.12.conv.0.0, batch_norm: features.12.conv.0.1, outputs: 576, kernel: 1, activation: relu6}
  - {type: conv, name: features.12.conv.1.0, batch_norm: features.12.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.12.conv.2, batch_norm: features.12.conv.3, outputs: 96, kernel: 1}
  - {type: add, name: features.12, with: features.11.conv.2}

  - {type: conv, name: features.13.conv.0.0, batch_norm: features.13.conv.0.1, outputs: 576, kernel: 1, activation: relu6}
  - {type: conv, name: features.13.conv.1.0, batch_norm: features.13.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.13.conv.2, batch_norm: features.13.conv.3, outputs: 96, kernel: 1}
  - {type: add, name: features.13, with: features.12}

  - {type: conv, name: features.14.conv.0.0, batch_norm: features.14.conv.0.1, outputs: 576, kernel: 1, activation: relu6}
  - {type: conv, name: features.14.conv.1.0, batch_norm: features.14.conv.1.1, groups: depthwise, kernel: 3, stride: 2, padding: 1, activation: relu6}
  - {type: conv, name: features.14.conv.2, batch_norm: features.14.conv.3, outputs: 160, kernel: 1}

  - {type: conv, name: features.15.conv.0.0, batch_norm: features.15.conv.0.1, outputs: 960, kernel: 1, activation: relu6}
  - {type: conv, name: features.15.conv.1.0, batch_norm: features.15.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.15.conv.2, batch_norm: features.15.conv.3, outputs: 160, kernel: 1}
  - {type: add, name: features.15, with: features.14.conv.2}

  - {type: conv, name: features.16.conv.0.0, batch_norm: features.16.conv.0.1, outputs: 960, kernel: 1, activation: relu6}
  - {type: conv, name: features.16.conv.1.0, batch_norm: features.16.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.16.conv.2, batch_norm: features.16.conv.3, outputs: 160, kernel: 1}
  - {type: add, name: features.16, with: features.15}

  - {type: conv, name: features.17.conv.0.0, batch_norm: features.17.conv.0.1, outputs: 960, kernel: 1, activation: relu6}
  - {type: conv, name: features.17.conv.1.0, batch_norm: features.17.conv.1.1, groups: depthwise, kernel: 3, padding: 1, activation: relu6}
  - {type: conv, name: features.17.conv.2, batch_norm: features.17.conv.3, outputs: 320, kernel: 1}

  - {type: conv, name: features.18.0, batch_norm: features.18.1, outputs: 1280, kernel: 1, activation: relu6}
  - {type: global_average_pool, name: pool}
  - {type: fc, name: classifier.1, outputs: 1000}

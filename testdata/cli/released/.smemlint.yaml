version: 1
enable: [performance]
disable: [bank-conflict, redundant-barrier, thread-private-shared]
severity:
  warp-race: error
exclude: [vendor, "*.gen.cu"]
flags: -Iinclude -DTILE=128 -arch=sm_80
block-dim: 128
kernels:
  wide:
    block-dim: [256]

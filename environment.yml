# What it takes to build smemlint. The tools that only its developers need are in tools/environment.yml.
name: smemlint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev=22
  - llvmdev=22
  - clangxx=22
  - lld=22
  - libz3>=5
  - fmt
  - cli11
  - catch2>=3
  - cmake
  - ninja
  - ccache
  - cxx-compiler
  - zlib
  # The oldest glibc that the packages run on.
  - sysroot_linux-64=2.28
  # NVIDIA's headers, for machines with no CUDA toolkit.
  - cuda-version=12.9
  - cuda-crt-dev_linux-64
  - cuda-cudart-dev_linux-64
  - cuda-cccl_linux-64
  - libcurand-dev

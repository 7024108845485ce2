name: smemlint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev=22
  - llvmdev=22
  - clang-tools=22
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
  - shellcheck
  - ruff
  - mypy
  # NVIDIA's headers, for machines with no CUDA toolkit.
  - cuda-version=12.9
  - cuda-crt-dev_linux-64
  - cuda-cudart-dev_linux-64
  - cuda-cccl_linux-64
  - libcurand-dev

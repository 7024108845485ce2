# For rattler-build; docs/install.md has the commands.
package:
  name: smemlint
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - >-
      cmake -S . -B conda-build -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build conda-build --parallel "$CPU_COUNT"
    - cmake --install conda-build
  # The program finds its headers from its own place, and needs no path rewritten.
  prefix_detection:
    ignore_binary_files: true

requirements:
  build:
    - clangxx 22.*
    - lld 22.*
    - cmake
    - ninja
  host:
    - clangdev 22.*
    - llvmdev 22.*
    - libz3 5.*
    - fmt
    - cli11
    - zlib
  run:
    - ${{ pin_compatible('libclang-cpp22.1') }}
    - ${{ pin_compatible('libllvm22') }}
    - ${{ pin_compatible('libz3', upper_bound='x.x') }}
    - ${{ pin_compatible('libstdcxx') }}
    # The headers that a parse reads: Clang's, C++'s, C's and CUDA's. Clang finds C++'s by GCC's start files.
    - clang-22
    - libstdcxx-devel_linux-64 15.*
    - libgcc-devel_linux-64 15.*
    - sysroot_linux-64 >=2.28
    - cuda-version 12.9.*
    - cuda-crt-dev_linux-64
    - cuda-cudart-dev_linux-64
    - cuda-cccl_linux-64
    - libcurand-dev

tests:
  - files:
      source: [testdata/cli/]
    script:
      - smemlint --no-cache --cuda-path="$PREFIX" testdata/cli/clean.cu
      - (smemlint --no-cache --cuda-path="$PREFIX" testdata/cli/race.cu || true) | grep -F '[shared-race]'

about:
  summary: A static analyzer for CUDA shared memory

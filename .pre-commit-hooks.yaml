# require_serial: smemlint runs files in parallel itself, and parses a source once for all its changed headers.
- id: smemlint-wheel
  name: smemlint
  description: Find shared-memory bugs in CUDA code, with the wheel that additional_dependencies names.
  entry: smemlint
  language: python
  files: \.(cu|cuh|cu\.cc|cu\.cpp|h|hh|hpp|hxx|inl)$
  require_serial: true

- id: smemlint-system
  name: smemlint
  description: Find shared-memory bugs in CUDA code, with the smemlint on PATH.
  entry: smemlint
  language: system
  files: \.(cu|cuh|cu\.cc|cu\.cpp|h|hh|hpp|hxx|inl)$
  require_serial: true

- id: smemlint
  name: smemlint
  description: Find shared-memory bugs in CUDA code. Builds itself from source on first use, which takes minutes.
  entry: tools/run
  language: script
  files: \.(cu|cuh|cu\.cc|cu\.cpp|h|hh|hpp|hxx|inl)$
  require_serial: true

# require_serial: smemlint runs files in parallel itself, and parses a source once for all its changed headers.
# always_run: pre-commit names neither a deleted header nor the configuration, and --hook finds those by itself.
- id: smemlint-wheel
  name: smemlint
  description: Find shared-memory bugs in CUDA code, with the wheel that additional_dependencies names.
  entry: smemlint --hook
  language: python
  files: \.(cu|cuh|cu\.cc|cu\.cpp|h|hh|hpp|hxx|inl|ipp|tpp)$
  require_serial: true
  always_run: true

- id: smemlint-system
  name: smemlint
  description: Find shared-memory bugs in CUDA code, with the smemlint on PATH.
  entry: smemlint --hook
  language: system
  files: \.(cu|cuh|cu\.cc|cu\.cpp|h|hh|hpp|hxx|inl|ipp|tpp)$
  require_serial: true
  always_run: true

- id: smemlint
  name: smemlint
  description: Find shared-memory bugs in CUDA code. Builds itself from source on first use, which takes minutes.
  entry: tools/run --hook
  language: script
  files: \.(cu|cuh|cu\.cc|cu\.cpp|h|hh|hpp|hxx|inl|ipp|tpp)$
  require_serial: true
  always_run: true

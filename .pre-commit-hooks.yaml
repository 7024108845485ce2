# require_serial: smemlint runs files in parallel itself, and must see a header together with its includers.
- id: smemlint
  name: smemlint
  description: Find shared-memory bugs in CUDA code. Installs its dependencies and builds itself on first use.
  entry: tools/run
  language: script
  types: [cuda]
  require_serial: true

- id: smemlint-system
  name: smemlint
  description: Find shared-memory bugs in CUDA code, with the smemlint on PATH.
  entry: smemlint
  language: system
  types: [cuda]
  require_serial: true

# What it takes to test, lint and package smemlint. clang-format and clang-tidy come with Clang's libraries.
name: smemlint-dev
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - nvim>=0.11
  - pre-commit
  - patchelf
  - actionlint
  - shellcheck
  - ruff
  - mypy

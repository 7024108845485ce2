name: smemlint
description: Find races, divergent barriers and other shared-memory bugs in CUDA code

inputs:
  args:
    description: Paths and options for smemlint, separated by blanks
    default: .
  sarif-file:
    description: Write a SARIF report there, in place of annotations
    default: ''

runs:
  using: composite
  steps:
    - name: Identify this version
      id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "root=$(pwd -P)" >>"$GITHUB_OUTPUT"
        # The build holds its own path, so that is part of the key.
        find "$(pwd -P)"/{CMakeLists.txt,CMakePresets.json,environment.yml,cmake,docs/rules,include,rules,src} -type f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum | sed 's/^/hash=/; s/ .*//' >>"$GITHUB_OUTPUT"

    - uses: actions/cache/restore@v4
      id: cache
      with:
        key: smemlint-${{ runner.arch }}-${{ steps.version.outputs.hash }}
        path: |
          ${{ steps.version.outputs.root }}/.deps
          ${{ steps.version.outputs.root }}/build/smemlint

    - uses: mamba-org/setup-micromamba@v2
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        init-shell: none

    - name: Build smemlint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/build" smemlint'

    # Saved before the check, because a job that fails on a finding saves nothing at its end.
    - uses: actions/cache/save@v4
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        key: ${{ steps.cache.outputs.cache-primary-key }}
        path: |
          ${{ steps.version.outputs.root }}/.deps
          ${{ steps.version.outputs.root }}/build/smemlint

    # An entry cannot be replaced, so each run saves its own and starts from the latest.
    - uses: actions/cache/restore@v4
      id: results
      with:
        key: smemlint-results-${{ steps.version.outputs.hash }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}
        restore-keys: smemlint-results-${{ steps.version.outputs.hash }}-${{ github.job }}-${{ strategy.job-index }}-
        path: ${{ runner.temp }}/smemlint/results

    - name: Run smemlint
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        SMEMLINT_CACHE_DIR: ${{ runner.temp }}/smemlint
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        read -ra args <<<"${ARGS//$'\n'/ }"
        report=(--format=github)
        [[ -z $SARIF_FILE ]] || report=(--format=sarif -o "$SARIF_FILE")
        "$GITHUB_ACTION_PATH/build/smemlint" "${report[@]}" "${args[@]}"

    - uses: actions/cache/save@v4
      if: ${{ !cancelled() && steps.results.outputs.cache-hit != 'true' }}
      with:
        key: ${{ steps.results.outputs.cache-primary-key }}
        path: ${{ runner.temp }}/smemlint/results

name: Skillet lint
description: Find what would break or mislead an agent in OpenAPI documents, MCP servers and skills.
branding: {icon: check-circle, color: orange}

inputs:
  sources:
    description: The sources to lint, one to a line. With none, the servers of skillet.yaml.
  fail-on:
    description: The mildest severity that fails the step (error, warning, info or never).
    default: error
  args:
    description: Further arguments of skillet lint, one to a line, such as --mode=search.
  sarif-file:
    description: Write SARIF to this file, in place of annotations.

runs:
  using: composite
  steps:
    - name: Build Skillet
      shell: bash
      env:
        CGO_ENABLED: '0'
        GOTOOLCHAIN: auto # Any Go from 1.21 on fetches the version that go.mod asks for.
        GOWORK: 'off'
      run: go -C "$GITHUB_ACTION_PATH" build -trimpath -buildvcs=false -o "$RUNNER_TEMP/skillet/" ./cmd/skillet
    - name: Lint
      shell: bash
      env:
        LINT_SOURCES: ${{ inputs.sources }}
        LINT_FAIL_ON: ${{ inputs.fail-on }}
        LINT_ARGS: ${{ inputs.args }}
        LINT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        command=("$RUNNER_TEMP/skillet/skillet" lint "--fail-on=$LINT_FAIL_ON" --format=github)
        if [[ -n $LINT_SARIF_FILE ]]; then
          command+=(--format=sarif)
          exec >"$LINT_SARIF_FILE"
        fi
        while read -r line; do
          if [[ -n $line ]]; then command+=("$line"); fi
        done <<<"$LINT_SOURCES"$'\n'"$LINT_ARGS"
        "${command[@]}"

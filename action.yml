name: link-harvest
description: Checks the links of documentation or a site, annotates the pull request and writes the job summary.

inputs:
  target:
    description: A folder of sources, a build folder or a URL. Give several on a line each.
    default: .
  sources:
    description: The folder that the target was built from, so that annotations mark the lines that you edit.
    default: ""
  since:
    description: A commit or branch. Only the links that were added or broken since then fail. The checkout must have it.
    default: ""
  args:
    description: More flags of `link-harvest check`, quoted as in a shell. Nothing in them is expanded.
    default: ""
  cache:
    description: Keep other hosts' results between runs, which `--grace` needs. Set it to `false` to keep nothing.
    default: "true"

outputs:
  report:
    description: The path of the Markdown report.
    value: ${{ steps.check.outputs.report }}
  status:
    description: The exit status of the check, 0 if it passed and 3 if it found problems.
    value: ${{ steps.check.outputs.status }}

runs:
  using: composite
  steps:
    # The job's own Python stays the one on the path.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install link-harvest
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        USE: ${{ toJSON(inputs) }}
      run: |
        # Where the tool cache is not at the path that this Python was built for, it finds its library only so.
        libraries=$(dirname "$PYTHON")/../lib
        export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        venv=$RUNNER_TEMP/link-harvest-venv
        bin=$RUNNER_TEMP/link-harvest-bin
        "$PYTHON" -m venv "$venv"
        mkdir -p "$bin"
        if [ -d "$venv/Scripts" ]; then
          "$venv/Scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
          cp "$venv"/Scripts/link-harvest* "$bin"
        else
          "$venv/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
          printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$LD_LIBRARY_PATH" "$venv/bin/link-harvest" \
            > "$bin/link-harvest"
          chmod +x "$bin/link-harvest"
        fi
        echo "$bin" >> "$GITHUB_PATH"
        # Two uses in one job get a cache each. `since` differs from run to run, so it does not count.
        echo "use=$(grep -v '^ *"since":' <<< "$USE" | cksum | cut -d ' ' -f 1)" >> "$GITHUB_OUTPUT"

    # A stored cache cannot be changed, so each run saves its own and restores the newest.
    - if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/link-harvest-cache
        key: link-harvest-${{ github.job }}-${{ strategy.job-index }}-${{ steps.install.outputs.use }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: link-harvest-${{ github.job }}-${{ strategy.job-index }}-${{ steps.install.outputs.use }}-

    - id: check
      name: Check links
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_SOURCES: ${{ inputs.sources }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CACHE: ${{ inputs.cache }}
      run: |
        work=$(mktemp -d "${RUNNER_TEMP:-/tmp}/link-harvest.XXXXXX")
        flags=(--run "$work/run.db")
        if [ -n "$INPUT_SOURCES" ]; then flags+=(--sources "$INPUT_SOURCES"); fi
        if [ -n "$INPUT_SINCE" ]; then flags+=("--since=$INPUT_SINCE"); fi
        if [ "$INPUT_CACHE" = true ]; then
          mkdir -p "${RUNNER_TEMP:-/tmp}/link-harvest-cache"
          flags+=(--cache "${RUNNER_TEMP:-/tmp}/link-harvest-cache/links.db")
        fi
        # xargs reads quotes as a shell does, and runs and expands nothing. It would keep a `\` that continues a
        # line, also where YAML has folded that line.
        args=${INPUT_ARGS//$'\\\n'/ }
        printf '%s' "${args// \\ / }" | xargs printf '%s\0' > "$work/args"
        while IFS= read -r -d '' flag; do
          if [ -n "$flag" ]; then flags+=("$flag"); fi
        done < "$work/args"

        targets=()
        while IFS= read -r target; do
          if [ -n "$target" ]; then targets+=("$target"); fi
        done <<< "$INPUT_TARGET"

        status=0
        link-harvest check "${flags[@]}" --output github -- "${targets[@]}" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
        if [ "$status" = 0 ] || [ "$status" = 3 ]; then
          # The stored run is judged again, with no request.
          link-harvest check "${flags[@]:2}" --log-level error --output markdown --out-file "$work/report.md" \
            "$work/run.db" || [ $? = 3 ]
          cat "$work/report.md" >> "$GITHUB_STEP_SUMMARY"
          echo "report=$work/report.md" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"

    - if: always() && inputs.cache == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/link-harvest-cache
        key: link-harvest-${{ github.job }}-${{ strategy.job-index }}-${{ steps.install.outputs.use }}-${{ github.run_id }}-${{ github.run_attempt }}

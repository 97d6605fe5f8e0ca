# Checks the tasks that a pull request changes, and posts what changed in their meaning.
name: Check tasks

on: pull_request

concurrency:
  group: check-tasks-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      any: ${{ steps.changed.outputs.any }}
    env:
      # The checkout is the pull request merged into its base, so the first parent is the base.
      BASE: HEAD^1
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Find the changed tasks
        id: changed
        run: |
          git ls-files -z -- ':(glob)**/manifest.json' | while IFS= read -r -d '' manifest; do
            task=$(dirname "./$manifest")
            # A curation folder may hold a source that has a manifest.json of its own.
            [[ $task == *.curation/* ]] && continue
            git --literal-pathspecs diff --quiet "$BASE" HEAD -- "$task" "$task.curation" || printf '%s\0' "$task"
          done >"$RUNNER_TEMP/tasks"
          if [ -s "$RUNNER_TEMP/tasks" ]; then echo any=true >>"$GITHUB_OUTPUT"; fi

      - uses: actions/setup-python@v5
        if: steps.changed.outputs.any
        with:
          python-version: "3.12"

      # Lean, the compiled checker, and the results for everything that has not changed.
      - uses: actions/cache@v4
        if: steps.changed.outputs.any
        with:
          path: ~/.cache/lean-task-studio
          key: studio-${{ github.sha }}
          restore-keys: studio-

      - name: Install the studio
        if: steps.changed.outputs.any
        env:
          STUDIO_PACKAGE: ${{ vars.STUDIO_PACKAGE }}
        run: |
          pip install "$STUDIO_PACKAGE"
          # A Python source is compared with its task in a sandbox, which Ubuntu must be told to allow.
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          studio doctor --install

      - name: Check them
        if: steps.changed.outputs.any
        run: |
          mapfile -d '' tasks <"$RUNNER_TEMP/tasks"
          for task in "${tasks[@]}"; do studio packages "$task" || true; done
          mkdir -p "$RUNNER_TEMP/results"
          studio check "${tasks[@]}" --sarif "$RUNNER_TEMP/results/findings.sarif"

      - name: Say what changed
        if: ${{ !cancelled() && steps.changed.outputs.any }}
        run: |
          mapfile -d '' tasks <"$RUNNER_TEMP/tasks"
          studio diff "${tasks[@]}" --since "$BASE" --markdown >"$RUNNER_TEMP/changes.md"
          # A comment may hold 65,536 characters.
          head -c 60000 "$RUNNER_TEMP/changes.md" | tee "$RUNNER_TEMP/results/comment.md" >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.changed.outputs.any }}
        with:
          name: results
          path: ${{ runner.temp }}/results

  post:
    needs: check
    if: ${{ !cancelled() && needs.check.outputs.any }}
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: write
      security-events: write
    steps:
      # The upload reads the files that the findings are in. Nothing of them is run.
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/download-artifact@v4
        with:
          name: results
          path: ${{ runner.temp }}/results

      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/results/findings.sarif
          category: lean-task-studio

      - name: Post the changes
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/results/comment.md"

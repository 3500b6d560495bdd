# Gates pull requests and the merge queue. A push to the default branch records the baseline.
name: chp

on:
  pull_request:
  merge_group:
  push:
    branches: ["**"]

permissions:
  contents: read

concurrency:
  group: chp-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  chp:
    # A skipped job counts as passed, so that of a push must not have the required check's name.
    name: ${{ github.event_name == 'push' && 'chp baseline' || 'chp' }}
    if: github.event_name != 'push' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"

      - name: Install
        # Add what your agent needs.
        run: |
          python -m pip install '__REQUIREMENT__'

      - name: Set up the sandbox
        # Only goldens with a `sandbox` field need this. Ubuntu's AppArmor would stop bubblewrap.
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          fi

      - name: Restore model replies
        id: replies
        uses: actions/cache/restore@v6
        with:
          path: .chp
          key: chp-replies-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: chp-replies-

      - name: Find the target branch
        id: target
        env:
          TARGET: ${{ github.base_ref || github.event.merge_group.base_ref }}
        run: echo "branch=${TARGET#refs/heads/}" >> "$GITHUB_OUTPUT"

      - name: Restore the target branch's baseline
        if: github.event_name != 'push'
        uses: actions/cache/restore@v6
        with:
          path: .chp-baseline
          key: chp-baseline~${{ steps.target.outputs.branch }}~${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          restore-keys: chp-baseline~${{ steps.target.outputs.branch }}~

      - name: Run the gate
        env:
          # Name your provider's key.
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          # Forks and Dependabot get no key. They replay this file, which `--chp-record` writes.
          RECORDING: evals/recording.jsonl
          KEYLESS: >-
            ${{ github.actor == 'dependabot[bot]' || (github.event_name == 'pull_request'
            && github.event.pull_request.head.repo.full_name != github.repository) }}
        run: |
          rm -f reports/gate.json reports/junit.xml
          set -- --chp-eval --chp-report-dir=reports --junitxml=reports/junit.xml
          if [ "$GITHUB_EVENT_NAME" = push ]; then
            set -- "$@" --chp-report-only
          elif [ -f .chp-baseline/gate.json ]; then
            set -- "$@" --chp-baseline=.chp-baseline/gate.json
          else
            echo "The target branch has no baseline yet, so old faults block too."
          fi
          if [ "$KEYLESS" = true ] && [ -f "$RECORDING" ]; then
            set -- "$@" --chp-offline
          elif [ "$KEYLESS" = true ]; then
            echo "This run has no secrets. If the agent needs a key, commit $RECORDING (--chp-record)."
          fi
          python -m pytest "$@"
          test -s reports/gate.json || { echo "The gate wrote no reports/gate.json."; exit 1; }

      - name: Save model replies
        # After a failure too, so that the next attempt does not pay for them again.
        if: always() && steps.replies.outcome == 'success'
        uses: actions/cache/save@v6
        with:
          path: .chp
          key: ${{ steps.replies.outputs.cache-primary-key }}

      - name: Make this run the baseline
        if: github.event_name == 'push'
        run: |
          mkdir -p .chp-baseline
          cp reports/gate.json .chp-baseline/gate.json

      - name: Save the baseline
        if: github.event_name == 'push'
        uses: actions/cache/save@v6
        with:
          path: .chp-baseline
          key: chp-baseline~${{ github.ref_name }}~${{ github.sha }}~${{ github.run_attempt }}

      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: chp-report
          path: reports/

# Gates pull requests. A push to a branch listed below records the baseline for pull requests into it.
name: chp

on:
  pull_request:
  push:
    branches: [main, master]

permissions:
  contents: read

concurrency:
  group: chp-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  chp:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install
        # Add what your agent needs.
        run: |
          python -m pip install '__REQUIREMENT__'

      - name: Cache model replies
        uses: actions/cache@v4
        with:
          path: .chp
          key: chp-replies-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: chp-replies-

      - name: Restore the target branch's baseline
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: .chp-baseline
          key: chp-baseline~${{ github.base_ref }}~${{ github.event.pull_request.base.sha }}
          restore-keys: chp-baseline~${{ github.base_ref }}~

      - name: Run the gate
        env:
          # Name your provider's key. A fork gets no secrets, so an agent that needs one fails there.
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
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
          python -m pytest "$@"
          test -s reports/gate.json || { echo "The gate wrote no reports/gate.json."; exit 1; }

      - name: Make this run the baseline
        if: github.event_name == 'push'
        run: |
          mkdir -p .chp-baseline
          cp reports/gate.json .chp-baseline/gate.json

      - name: Save the baseline
        if: github.event_name == 'push'
        uses: actions/cache/save@v4
        with:
          path: .chp-baseline
          key: chp-baseline~${{ github.ref_name }}~${{ github.sha }}~${{ github.run_attempt }}

      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: chp-report
          path: reports/

# Gates merge requests and merge trains. A pipeline of the default branch records the baseline.
# Set your provider's key as a masked CI/CD variable.
chp:
  image: python:3.13
  timeout: 30m
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    PIP_CACHE_DIR: $CI_PROJECT_DIR/.cache/pip
    # A fork gets no key. It replays this file, which `--chp-record` writes.
    RECORDING: evals/recording.jsonl
  cache:
    key: chp
    paths: [.chp/, .cache/pip/]
    when: always
  before_script:
    # Add what your agent needs.
    - |
      python -m pip install '__REQUIREMENT__'
  script:
    - |
      rm -f reports/gate.json reports/junit.xml
      set -- --chp-eval --chp-report-dir=reports --junitxml=reports/junit.xml
      if [ -z "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}" ]; then
        set -- "$@" --chp-report-only
      else
        mkdir -p .chp-baseline
        branch=$(python -c 'import sys, urllib.parse as u; print(u.quote(sys.argv[1], safe=""))' "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        url="$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/jobs/artifacts/$branch/raw/reports/gate.json"
        status=$(curl -sSL --retry 2 -o .chp-baseline/gate.json -w '%{http_code}' "$url?job=chp&job_token=$CI_JOB_TOKEN")
        case "$status" in
          200) set -- "$@" --chp-baseline=.chp-baseline/gate.json ;;
          401 | 403 | 404) echo "The target branch has no baseline that this job can read (HTTP $status), so old faults block too." ;;
          *) echo "The baseline could not be fetched (HTTP $status)."; exit 1 ;;
        esac
      fi
      if [ "${CI_MERGE_REQUEST_SOURCE_PROJECT_ID:-}" != "${CI_MERGE_REQUEST_PROJECT_ID:-}" ]; then
        if [ -f "$RECORDING" ]; then
          set -- "$@" --chp-offline
        else
          echo "This run may have no secrets. If the agent needs a key, commit $RECORDING (--chp-record)."
        fi
      fi
      python -m pytest "$@"
      test -s reports/gate.json || { echo "The gate wrote no reports/gate.json."; exit 1; }
  artifacts:
    when: always
    paths: [reports/]
    reports:
      junit: reports/junit.xml

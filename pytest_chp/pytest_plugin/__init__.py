"""The gate as a pytest session. Loaded only under `--chp-eval`."""

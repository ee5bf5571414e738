#!/usr/bin/env bash
# Install everything into .venv, then run the linters, the tests and the wheel check. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/setup.sh" cpu,dev,parquet,ray,serve

# Some tests need a browser, a network namespace or the programs that the docs use. They are skipped without.
if ! hash chromium ip curl openssl 2>/dev/null && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium iproute2 curl openssl >/dev/null
fi

ruff check
ruff format --check
mypy
lint-imports

# The tests leave a core free for the wheel check.
wheel_log=$(mktemp)
trap 'rm -f "$wheel_log"' EXIT
python scripts/check_wheel.py >"$wheel_log" 2>&1 &
wheel_check=$!
status=0
pytest "$@" || status=$?
wait "$wheel_check" || status=$?
cat "$wheel_log"
exit "$status"

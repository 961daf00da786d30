## The slow checks that tests/release.sh runs.
EXTRA_DIST += tests/soak/gas_box.py tests/soak/job.py tests/soak/soak.py

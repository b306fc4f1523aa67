#!/usr/bin/env bash
# Lets the jobs import the same boltzscape as the Snakefile, be it a checkout or an installed wheel.
set -euo pipefail
packages="$("$CONDA_PREFIX/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
ln -s "$BOLTZSCAPE_PACKAGE" "$packages/boltzscape"

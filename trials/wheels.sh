#!/usr/bin/env bash
# Checks that the lock has wheels for every supported system and Python.
set -euo pipefail
cd "$(dirname "$0")/.."
export MACOSX_DEPLOYMENT_TARGET=14.0
target="$(mktemp -d)"
trap 'rm -rf "$target"' EXIT
python -m pip install --quiet --target "$target/tools" uv
for system in x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-pc-windows-msvc; do
    for version in 3.11 3.12 3.13; do
        # connection-pool and liac-arff are pure Python, and have only source releases.
        "$target/tools/bin/uv" pip install --quiet --dry-run --target "$target/empty" -r envs/requirements.lock \
            --python-platform "$system" --python-version "$version" \
            --only-binary :all: --no-binary connection-pool --no-binary liac-arff
        echo "$system, Python $version: wheels found"
    done
done

#!/usr/bin/env bash
# Installs the last commit outside the checkout, and builds figures with it in a folder with spaces.
# Usage: ./run trials/installed.sh wheel|git [arguments for a last `boltzscape reproduce`]
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
venv="$scratch/an install"
python -m venv "$venv"

source="git+file://$root"
if [[ "$1" == wheel ]]; then
    python -m pip wheel --quiet --no-deps --wheel-dir "$scratch" "$source"
    source="$(echo "$scratch"/*.whl)"
fi
shift
"$venv/bin/python" -m pip install --quiet "$source"

# Root ignores the write bits, so the listing is compared as well.
chmod -R a-w "$venv"
listing() { find "$venv" -printf '%p %T@\n' | sort | cksum; }
before="$(listing)"
mkdir "$scratch/my figures" && cd "$scratch/my figures"
export XDG_CACHE_HOME="$scratch/cache" PATH=/usr/bin:/bin
reproduce() { "$venv/bin/boltzscape" reproduce "$@"; }

reproduce fig_3_6 --quiet all
test -s figures/fig_3_6.pdf
reproduce --write-config
reproduce fig_3_6 2>&1 | grep "Nothing to be done"
sed -i 's/^seed: 0/seed: 1/' boltzscape.yaml
reproduce fig_3_6 --quiet all
test -s variants/*/figures/fig_3_6.pdf
rm boltzscape.yaml
if (($#)); then
    reproduce "$@"
    echo "$(find . -name 'fig_*.pdf' -not -path './variants/*' | wc -l) figures"
fi
test "$(listing)" == "$before"
echo "The installed package builds figures, and writes nothing inside its install."

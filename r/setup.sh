#!/usr/bin/env bash
# Installs the pinned R and synthpop into PREFIX, and rpy2 into the current Python.
#
#   bash setup.sh [PREFIX]
#
# PYTHON names another Python, and SYNTHPARITY_CRAN another CRAN. Running it again is safe.
set -euo pipefail

fail() {
  echo "error: $1" >&2
  exit 2
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
default=${XDG_DATA_HOME:-$HOME/.local/share}/synthparity/r
prefix=${1:-$default}
[[ $# -le 1 && $prefix != -* ]] || fail "usage: bash setup.sh [PREFIX]"
[[ $prefix == /* ]] || prefix=$PWD/$prefix
[[ $prefix != *[[:space:]]* ]] || fail "R cannot run from a path with spaces. Give another PREFIX."

python=$(type -P "${PYTHON:-python3}") || fail "Python was not found. Set PYTHON to its path."

# A package manager may empty the folder that it is told to create.
if [[ -d $prefix/conda-meta ]]; then
  action=install
elif [[ -e $prefix && -n $(ls -A "$prefix") ]]; then
  fail "$prefix holds other files. Give a new or empty folder."
else
  action=create
fi

manager=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | sed -n 1p) || true
if [[ -z $manager ]]; then
  # The conda project's own Python library can fetch a micromamba, for this run only.
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  "$python" -m pip install --quiet --target "$scratch" "py-rattler==0.30.2"
  PYTHONPATH=$scratch RATTLER_CACHE_DIR=$scratch/cache "$python" -c '
import asyncio, os, sys, rattler
async def fetch():
    here = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba==2.9.0"], virtual_packages=here)
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(fetch())
os._exit(0)  # Its threads can abort an ordinary shutdown.' "$scratch/manager"
  manager=$scratch/manager/bin/micromamba
  export MAMBA_ROOT_PREFIX=$scratch/root
fi

# Another R's settings would send the packages to that R's library.
unset R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE

"$manager" "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
  --file "$here/conda.txt"
# `run` puts the environment's compilers on PATH, which broman's C code needs.
"$manager" run --prefix "$prefix" Rscript --vanilla "$here/install.R"
# In ABI mode rpy2 needs no compiler, and is not tied to the R that it was built beside. Its build
# still asks R for its flags, for which R runs the environment's `make`.
PATH=$PATH:$prefix/bin R_HOME=$prefix/lib/R RPY2_CFFI_MODE=ABI \
  "$python" -m pip install --quiet "rpy2>=3.6,<3.7"

echo "R and synthpop are in $prefix. Check them with: synthparity doctor"
[[ $prefix == "$default" ]] || echo "To use them, first run: export R_HOME=$prefix/lib/R"

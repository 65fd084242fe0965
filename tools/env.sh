# Sourced by scripts that need programs beyond Go.

tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/volley

# conda_tools NAME PACKAGE... installs packages from conda-forge, once, and prints their prefix.
conda_tools() {
	local prefix=$tool_cache/$1
	shift
	if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
		rm -rf "$prefix"
		micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 || return
		echo "$*" >"$prefix/.packages"
	fi
	echo "$prefix"
}

python_tools() { conda_tools python python=3.12 pyarrow polars ruff mypy; }

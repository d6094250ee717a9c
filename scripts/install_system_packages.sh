#!/usr/bin/env bash
# Installs those of the tests' system packages that are missing. It needs apt-get, and root or sudo.
set -euo pipefail

packages=()
command -v make >/dev/null || packages+=(make)
command -v c++ >/dev/null || packages+=(g++)  # compiles gensim
python3 -c 'import ensurepip' 2>/dev/null || packages+=(python3-venv)
command -v chromium >/dev/null || command -v chromium-browser >/dev/null || packages+=(chromium)
command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || packages+=(postgresql)
((${#packages[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    echo "These packages are missing, and there is no apt-get to install them: ${packages[*]}" >&2
    exit 1
fi
echo "Installing with apt-get: ${packages[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${packages[@]}" >/dev/null

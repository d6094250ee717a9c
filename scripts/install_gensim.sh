#!/usr/bin/env bash
# Installs gensim, which the recipe product2vec needs, for the given or the active Python. It needs a C++ compiler.
#
# gensim 4.4.0 has wheels up to Python 3.13, and the C files in its source archive no longer compile.
# The wheels hold newer C files, so this builds the source with those.
set -euo pipefail
python=${1:-python3}
if ! command -v ${CXX:-c++} >/dev/null; then
    echo "Cannot build gensim: there is no C++ compiler (${CXX:-c++}). On Debian, run: apt-get install g++" >&2
    exit 1
fi
echo "Compiling gensim, which takes a minute or two."
build_directory=$(mktemp -d)
trap 'rm -rf "$build_directory"' EXIT

download() { "$python" -m pip download --quiet --no-deps --dest "$build_directory" "$@" gensim==4.4.0; }
download --no-binary gensim
download --only-binary gensim --python-version 3.13
tar -xzf "$build_directory"/gensim-*.tar.gz -C "$build_directory" --strip-components 1
"$python" -m zipfile --extract "$build_directory"/gensim-*.whl "$build_directory/wheel"
(cd "$build_directory/wheel" && find gensim \( -name '*.c' -o -name '*.cpp' \) -exec cp {} ../{} \;)
# Training spends its time in BLAS, so optimizing harder only lengthens the build.
CFLAGS="-O1 -g0 -fwrapv" CXXFLAGS="-O0 -g0 -fwrapv" "$python" -m pip install --quiet "$build_directory"

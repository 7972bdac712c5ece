#!/usr/bin/env bash
# Usage: scripts/tidy-file.sh BUILD_FOLDER FILE
# Runs clang-tidy on one .cpp or .cu file, unless it was clean before with the same text, headers and flags.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

build=$1
file=$2
root=$(cache_entry "$build" gridkeel_SOURCE_DIR)
nvcc=$(cache_entry "$build" CMAKE_CUDA_COMPILER)

command=$(jq -r --arg file "$root/$file" 'first(.[] | select(.file == $file) | .command)' \
  "$build/compile_commands.json")
words=()
if [[ -n $command ]]; then
  eval "words=($command)"
elif [[ $file == tests/consumer/* ]]; then # A project of its own, which sees the public headers.
  [[ $file == *.cu && -n $nvcc ]] && words=(-x cu)
  for folder in "$root"/*/include "$root"/*/*/include; do words+=("-I$folder"); done
elif [[ $file == examples/* ]]; then # An objective file, which is checked inside the prelude as it is compiled.
  mkdir -p "$build/lint-objectives/$file"
  cp "$root/$file" "$build/lint-objectives/$file/objective_file"
  words=("-I$build/lint-objectives/$file" -DGK_REAL=double -DGK_{UNKNOWNS,DATA_ROWS,DATA_COLUMNS,DUAL_WIDTH}"=8")
  file=core/jit/src/prelude/program.hpp
elif grep -q GRIDKEEL_HAS_CUDA=1 "$build/compile_commands.json"; then
  echo "$file: no target builds this file, so clang-tidy has no flags for it" >&2
  exit 1
else
  echo "skipped: clang-tidy on $file: this build has no CUDA, and leaves it out"
  exit 0
fi

# Clang takes the definitions and include folders, not nvcc's or g++'s other flags. omp.h comes from g++.
flags=(-std=c++20 -idirafter "$(g++ -print-file-name=include)")
language=(-x c++)
for i in "${!words[@]}"; do
  case ${words[i]} in
    -DNDEBUG) ;; # Assertions are checked too.
    -D* | -I*) flags+=("${words[i]}") ;;
    -isystem) flags+=(-isystem "${words[i + 1]}") ;;
    -isystem=*) flags+=(-isystem "${words[i]#*=}") ;;
    cu)
      toolkit=$(realpath "$(command -v "$nvcc")")
      toolkit=${toolkit%/bin/nvcc}
      language=(-x cuda --cuda-host-only --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version "--cuda-path=$toolkit"
        -isystem "$toolkit/include/cccl")
      ;;
  esac
done
flags+=("${language[@]}")

# -frewrite-includes pastes in every header as written, so a changed comment or macro changes the hash too. The
# checkout's path is left out, so that clones share their results as they share ccache's.
hash=$({
  clang-tidy-22 --version
  cat .clang-tidy
  echo "${flags[*]}"
  clang++-22 "${flags[@]}" -w -E -frewrite-includes "$root/$file"
} | sed "s|$root||g" | sha256sum)
stamps=${XDG_CACHE_HOME:-$HOME/.cache}/gridkeel/lint-clean
stamp=$stamps/${hash%% *}
[[ ! -e $stamp ]] || exit 0

# Printed in one piece, since several of these run at once.
if ! findings=$(clang-tidy-22 --quiet "$root/$file" -- "${flags[@]}" 2>&1); then
  echo "$findings"
  exit 1
fi
mkdir -p "$stamps"
touch "$stamp"

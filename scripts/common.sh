# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# cache_entry BUILD_FOLDER NAME prints a CMake cache entry, or nothing if it is not set.
cache_entry() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }

has_nvidia_driver() { [[ -e /dev/nvidiactl ]] || nvidia-smi --list-gpus &> /dev/null; }

# Sourced by the scripts that take `--arch ARCH` first. Sets `arch`, to nothing for this machine's own, and shifts.
arch=
case ${1:-} in
  --arch) arch=${2:?needs an architecture, such as aarch64} && shift 2 ;;
  --arch=*) arch=${1#--arch=} && shift ;;
esac
[[ $arch != arm64 ]] || arch=aarch64
[[ $arch != "$(uname -m)" ]] || arch=
if [[ -n $arch && $arch != aarch64 ]]; then
  echo "${0##*/}: cannot build for '$arch'; the architectures are aarch64 and this machine's, $(uname -m)" >&2
  exit 2
fi

# What a cross build's CMake is told, from the top of the tree. The toolchain file finds the sysroot.
cross_options=(--toolchain "$PWD/cmake/aarch64-linux-gnu.cmake" "-DCRULLER_BORROWED_COMPILER=$PWD/build/cruller-compiler")

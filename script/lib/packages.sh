# install_packages <Debian package>...: installs those that are missing. On other systems it names them and goes on.
install_packages() {
    if ! command -v apt-get > /dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" > /dev/null
}

# install_from_conda <folder> <package or option>...: makes an environment of conda-forge's packages.
install_from_conda() {
    command -v micromamba > /dev/null || { echo "This needs micromamba, to install ${*:2}" >&2; return 1; }
    micromamba create --yes --quiet --prefix "$PWD/$1" --override-channels --channel conda-forge "${@:2}"
}

# Two versions of Boost's headers cannot be installed together, so this follows one that already is.
boost_version=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' 'libboost1.*-dev' 2> /dev/null |
    sed -nE 's/^installed libboost([0-9.]+)-dev$/\1/p' || true)
boost_context=libboost-context$boost_version-dev

build_packages=(g++ cmake ninja-build ccache)
mpi_packages=(libopenmpi-dev openmpi-bin pkgconf)

# The benchmarks' peers. Those that Debian lacks, or has years behind, go into build/peers with the readers of GPU code.
install_peers() {
    install_packages libbenchmark-dev libeigen3-dev libfftw3-dev libtbb-dev
    [[ -d build/peers/include/xsimd ]] && return
    install_from_conda build/peers --no-deps 'libhwy>=1.4' 'sleef>=3.9' 'xsimd>=14.2' taskflow cuda-cuobjdump cuda-nvdisasm
}

# NumPy 2 and SciPy as oracles, what binds a Python module, and the lints of Python, in build/python.
install_python() {
    [[ -x build/python/bin/mypy ]] ||
        install_from_conda build/python 'python=3.12' 'numpy>=2.2' scipy nanobind 'dlpack>=1' ruff mypy
}

# DPC++ with Intel's OpenCL runtime for CPUs, in build/dpcpp. It takes 3 GB, and is under Intel's licence.
install_dpcpp() {
    [[ -x build/dpcpp/bin/icpx ]] || install_from_conda build/dpcpp dpcpp_impl_linux-64=2025.3.2
}

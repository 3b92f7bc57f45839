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
library_packages=(libfftw3-dev liblapacke-dev libopenblas-dev "${mpi_packages[@]}")

# The benchmarks' peers. Those that Debian lacks, or has years behind, go into build/peers with the readers of GPU code.
install_peers() {
    install_packages libbenchmark-dev libeigen3-dev libfftw3-dev liblapacke-dev libopenblas-dev libtbb-dev
    [[ -d build/peers/include/xsimd ]] && return
    install_from_conda build/peers --no-deps 'libhwy>=1.4' 'sleef>=3.9' 'xsimd>=14.2' taskflow cuda-cuobjdump cuda-nvdisasm
}

# NumPy 2 and SciPy as oracles, what binds a Python module, and the lints of Python, in build/python.
install_python() {
    [[ -x build/python/bin/mypy ]] ||
        install_from_conda build/python 'python=3.12' 'numpy>=2.2' scipy nanobind 'dlpack>=1' ruff mypy
}

# What it takes to compile every header. DLPack's is in build/python.
install_interop() {
    install_packages g++ "$boost_context" "${library_packages[@]}"
    install_python
}

# download_from_suite <suite> <folder> <package>...: fetches .deb files of another suite from the system's own mirror,
# and leaves the system's apt alone.
download_from_suite() {
    local state=$2/apt mirror
    mkdir -p "$state"/{lists/partial,cache}
    # shellcheck disable=SC2016  # apt expands these
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk -v own="$(debian_release)" '$2 == own && !found++ { print $1 }')
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" > "$state/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o Acquire::Retries=3
        -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update --error-on=any
    (cd "$2" && "${apt[@]}" download "${@:3}")
    rm -rf "$state"
}

debian_release() { (source /etc/os-release && echo "$VERSION_CODENAME"); }

# Debian 12's qemu 7.2 aborts on RISC-V's vector conversions to integers, so build/qemu gets that of its backports.
install_riscv_qemu() {
    [[ -x build/qemu/qemu-riscv64 ]] && return
    local suite
    suite=$(debian_release)-backports
    download_from_suite "$suite" "$PWD/build/qemu" "qemu-user/$suite"
    dpkg-deb --fsys-tarfile build/qemu/qemu-user_*.deb | tar -x -C build/qemu --strip-components=3 ./usr/bin/qemu-riscv64
    rm build/qemu/*.deb
}

# DPC++ with Intel's OpenCL runtime for CPUs, in build/dpcpp. It takes 3 GB, and is under Intel's licence.
install_dpcpp() {
    [[ -x build/dpcpp/bin/icpx ]] || install_from_conda build/dpcpp dpcpp_impl_linux-64=2025.3.2
}

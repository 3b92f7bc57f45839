"""What the results were measured on and built with, read from the machine and the builds."""

import json
import os
import re
import subprocess
from pathlib import Path

CONDA_PEERS = {"libhwy": "Highway", "xsimd": "xsimd", "sleef": "SLEEF", "taskflow": "Taskflow"}
DEBIAN_PEERS = {"libc6": "libmvec", "libtbb-dev": "oneTBB", "libeigen3-dev": "Eigen", "libfftw3-dev": "FFTW",
                "libopenblas-dev": "OpenBLAS"}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}).stdout


def hardware():
    cpu = dict(re.findall(r"^\s*([^:\n]+):\s+(.+)$", output("lscpu"), re.M))
    caches = {cache["name"]: int(cache["one-size"]) >> 10
              for cache in json.loads(output("lscpu", "--caches", "--bytes", "--json"))["caches"]}
    widest = next(name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in cpu["Flags"].split())
    core = f"family {cpu['CPU family']}, model {cpu['Model']}"
    huge_pages = re.search(r"\[(\w+)]", Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text())[1]
    kind = "A virtual machine with " if "Hypervisor vendor" in cpu else ""
    return (f"{kind}{len(os.sched_getaffinity(0))} CPUs: {cpu['Model name']} ({core}), {widest}, {caches['L2']} KiB of L2 "
            f"a core, {caches['L3'] >> 10} MiB of L3; transparent huge pages `{huge_pages}`")


def built_with(folder, source):
    """The compiler's version, and the flags that bear on the code, of one source in a build."""
    commands = json.loads(Path(folder, "compile_commands.json").read_text())
    words = next(entry["command"] for entry in commands if entry["file"].endswith(source)).split()
    compiler = next(word for word in words if "++" in word)
    version = re.search(r"\d+\.\d+\.\d+", output(compiler, "--version"))[0]
    return f"{Path(compiler).name} {version}", [word for word in words if word.startswith(("-O", "-m", "-f"))]


def peers():
    installed = [json.loads(path.read_text()) for path in Path("build/peers/conda-meta").glob("*.json")]
    versions = {package["name"]: package["version"] for package in installed}
    for package in DEBIAN_PEERS:
        versions[package] = output("dpkg-query", "-W", "-f", "${source:Upstream-Version}\n", package).split()[0]
    return ", ".join(f"{name} {versions[package]}" for package, name in (CONDA_PEERS | DEBIAN_PEERS).items())


def describe(folders):
    """The rows of a page's table of the set-up, for these builds."""
    builds = [built_with(folder, "benchmark/stream.cpp") for folder in folders]
    added = [flag for flag in built_with(folders[0], "peers/stream.cpp")[1] if flag not in builds[0][1]]
    return {
        "Machine": hardware(),
        "anylane": "; ".join(f"{compiler} with `{' '.join(flags)}`" for compiler, flags in builds),
        "Peers' flags": f"The same, and then `{' '.join(added)}`",
        "Peers": peers(),
    }

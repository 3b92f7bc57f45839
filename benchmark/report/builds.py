"""The build folders of the benchmarks: one of every contest, and a quicker one of the headlines for each compiler."""

import subprocess

PRESETS = {"g++": "benchmark", "clang": "benchmark-clang"}


def folder(compiler, headlines_only):
    return f"build/{PRESETS[compiler]}" + ("-headlines" if headlines_only and compiler == "g++" else "")


def build(compiler, headlines_only, programs):
    """Returns the folder."""
    place = folder(compiler, headlines_only)
    subprocess.run(["cmake", "--preset", PRESETS[compiler], "-B", place, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                    f"-DANYLANE_HEADLINES_ONLY={headlines_only or compiler != 'g++'}"], check=True,
                   stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", place, "--target", *(f"benchmark_{program}" for program in programs)],
                   check=True)
    return place


def executable(place, program):
    return f"{place}/benchmark/benchmark_{program}"

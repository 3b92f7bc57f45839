"""Builds and runs the benchmarks, keeps their results in build/bench-results, and writes the pages from those."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import compile_time
import gpu_code
import machine
import page
from builds import PRESETS, build, executable
from results import RESULTS, save

HEADLINE_PROGRAMS = ["math", "sort", "scans", "stream", "loops", "scalar", "nbody"]
PROGRAMS = sorted(source.stem for source in Path("benchmark").glob("*.cpp"))
TOOLBOX_PROGRAMS = ["convolve", "selection", "linalg", "npy"]
OTHER_PROGRAMS = sorted(set(PROGRAMS) - {"applications", "growth", "simulator", *TOOLBOX_PROGRAMS})


def run(folder, programs, pattern):
    """The results of the contests that `pattern` selects. A wrong one ends everything."""
    contests = []
    report = RESULTS / "latest-program.json"
    for program in programs:
        command = [executable(folder, program), f"--benchmark_filter={pattern}"]
        if not subprocess.run([*command, "--benchmark_list_tests"], check=True, capture_output=True, text=True).stdout:
            continue
        subprocess.run([*command, f"--benchmark_out={report}"], check=True)
        contests += [{**contest, "program": program} for contest in json.loads(report.read_text())["benchmarks"]]
        report.unlink()
    return contests


# Each part builds what it needs, and returns a function that measures.


def headlines(options):
    folders = {compiler: build(compiler, True, HEADLINE_PROGRAMS) for compiler in options.compilers}

    def measure():
        runs = {compiler: [] for compiler in folders}
        for compiler, folder in folders.items():
            for _ in range(options.runs):
                runs[compiler].append(run(folder, HEADLINE_PROGRAMS, "^headline/"))
                if compiler == "g++":
                    runs[compiler][-1] += compile_time.measure()
        save("headlines", {"machine": machine.describe(list(folders.values())), "runs": runs})

    return measure


def growth(_):
    folder = build("g++", True, ["growth"])
    return lambda: save("growth", {"machine": machine.hardware(), "results": run(folder, ["growth"], ".")})


def applications(_):
    folder = build("g++", True, ["applications"])
    return lambda: save("applications", {"machine": machine.hardware(), "contests": run(folder, ["applications"], ".")})


def others(_):
    folder = build("g++", False, OTHER_PROGRAMS)
    return lambda: save("others", {"machine": machine.describe([folder]),
                                   "contests": run(folder, OTHER_PROGRAMS, "-^headline/")})


def toolbox(_):
    folder = build("g++", False, TOOLBOX_PROGRAMS)
    return lambda: save("toolbox", {"machine": machine.hardware(), "contests": run(folder, TOOLBOX_PROGRAMS, ".")})


def gpu(_):
    if not shutil.which("nvcc"):
        return lambda: print("The comparison of GPU code stays as it was: it needs nvcc on the PATH.", file=sys.stderr)
    return lambda: save("gpu", gpu_code.compare())


PARTS = {"headlines": headlines, "growth": growth, "applications": applications, "others": others,
         "toolbox": toolbox, "gpu": gpu, "page": lambda _: lambda: None}


def parse():
    parser = argparse.ArgumentParser(
        prog="script/bench",
        description="With no name, runs every part and writes its tables into docs/. With one, runs "
                    "that program alone.")
    parser.add_argument("--part", action="append", choices=PARTS,
                        help="run this part, and write the pages from its results and the others' latest; may be repeated")
    parser.add_argument("--compiler", action="append", choices=PRESETS, dest="compilers",
                        help="for the headlines or a program; clang builds only headline contests")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 10), metavar="N",
                        help="of the headlines in a row (default 3)")
    parser.add_argument("--headlines-only", action="store_true", help="build a named program without its other contests")
    parser.add_argument("--build-only", action="store_true", help="build, and measure nothing")
    parser.add_argument("name", nargs="?", choices=[*PROGRAMS, "compile"], metavar="name",
                        help=f"one of {', '.join(PROGRAMS)}, compile")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="Google Benchmark's, such as --benchmark_filter=exp")
    options = parser.parse_args()
    if options.name and options.part:
        parser.error("give a name or --part, not both")
    options.compilers = options.compilers or (["g++"] if options.name else list(PRESETS))
    return options


def main():
    options = parse()
    # clang's idle OpenMP threads would spin for 200 ms, on the cores that the next contender needs.
    os.environ.setdefault("KMP_BLOCKTIME", "1")
    if options.name == "compile":
        compile_time.measure()
    elif options.name:
        for compiler in options.compilers:
            folder = build(compiler, options.headlines_only, [options.name])
            if not options.build_only:
                subprocess.run([executable(folder, options.name), *options.flags], check=True)
    else:
        RESULTS.mkdir(parents=True, exist_ok=True)
        measurements = [PARTS[part](options) for part in options.part or PARTS]
        for measure in [] if options.build_only else measurements:
            measure()
            page.write()


try:
    main()
except subprocess.CalledProcessError as error:
    sys.exit(f"{error.stderr or ''}FAILED: {' '.join(map(str, error.cmd))}")

"""Builds and runs the benchmarks, keeps their results in build/bench-results, and writes the page from those."""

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
from results import PRESETS, RESULTS, save

HEADLINE_PROGRAMS = ["stream", "loops", "nbody", "scalar", "math", "scans", "sort"]
PROGRAMS = sorted(source.stem for source in Path("benchmark").glob("*.cpp"))


def build(compiler, programs):
    subprocess.run(["cmake", "--preset", PRESETS[compiler]], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", f"build/{PRESETS[compiler]}", "--target",
                    *(f"benchmark_{program}" for program in programs)], check=True)


def executable(compiler, program):
    return f"build/{PRESETS[compiler]}/benchmark/benchmark_{program}"


def run(compiler, programs, pattern):
    """The results of the contests that `pattern` selects. A wrong one ends everything."""
    contests = []
    report = RESULTS / "latest-program.json"
    for program in programs:
        command = [executable(compiler, program), f"--benchmark_filter={pattern}"]
        if not subprocess.run([*command, "--benchmark_list_tests"], check=True, capture_output=True).stdout:
            continue
        subprocess.run([*command, f"--benchmark_out={report}"], check=True)
        contests += [{**contest, "program": program} for contest in json.loads(report.read_text())["benchmarks"]]
        report.unlink()
    return contests


def headlines(options):
    for compiler in options.compilers:
        build(compiler, HEADLINE_PROGRAMS)
    for compiler in options.compilers:
        runs = []
        for _ in range(options.runs):
            runs.append(run(compiler, HEADLINE_PROGRAMS, "^headline/"))
            if compiler == "g++":
                runs[-1].append(compile_time.measure())
        save(f"headlines-{compiler}", runs)
    save("machine", machine.describe())


def others(_):
    programs = [program for program in PROGRAMS if program != "growth"]
    build("g++", programs)
    save("others", run("g++", programs, "-^headline/"))


def growth(_):
    build("g++", ["growth"])
    save("growth", run("g++", ["growth"], "."))


def gpu(_):
    save("gpu", gpu_code.compare())


PARTS = {"headlines": headlines, "others": others, "growth": growth, "gpu": gpu, "page": lambda _: None}


def parse():
    parser = argparse.ArgumentParser(
        prog="script/bench",
        description="With no name, runs every part and writes docs/performance.md. With one, runs that program alone.")
    parser.add_argument("--part", action="append", choices=PARTS,
                        help="run this part, and write the page from its results and the others' latest; may be repeated")
    parser.add_argument("--compiler", action="append", choices=PRESETS, dest="compilers",
                        help="for the headlines or a program; clang builds only headline contests")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 10), metavar="N",
                        help="of the headlines in a row (default 3)")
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
            build(compiler, [options.name])
            subprocess.run([executable(compiler, options.name), *options.flags], check=True)
    else:
        RESULTS.mkdir(parents=True, exist_ok=True)
        for part in options.part or PARTS:
            if part == "gpu" and not shutil.which("nvcc"):
                sys.exit("The comparison of GPU code needs nvcc on the PATH. The parts before it are on the page.")
            PARTS[part](options)
            page.write()


try:
    main()
except subprocess.CalledProcessError as error:
    sys.exit(f"{error.stderr or ''}FAILED: {' '.join(map(str, error.cmd))}")

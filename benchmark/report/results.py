"""The raw results under build/, and what the tables and the chart read from them."""

import json
import re
from pathlib import Path

RESULTS = Path("build/bench-results")

# The headlines in order: the start of their names, a title, and what they are against.
GROUPS = [
    ("stream/256MiB/", "BabelStream, 256 MiB an array", "OpenMP and Highway; the aim, without their streaming stores"),
    ("stream/L2/", "BabelStream in L2", "OpenMP and Highway"),
    ("stencil/", "5-point stencil", "OpenMP"),
    ("mandelbrot", "Mandelbrot set", "Highway"),
    ("nbody/", "n-body, 1 thread", "Highway"),
    ("scalar/", "Scalar for_each", "omp parallel for simd"),
    ("math/", "Math, 1 thread", "SLEEF"),
    ("scan/16M/", "Scan of 16M", "oneTBB; the aim, a parallel copy"),
    ("sort/16M/", "Sort of 16M", "VQSort on 1 thread"),
    ("launch/", "Launch and wait", "a bare OpenMP region"),
    ("compile/", "Compile time", "six standard headers"),
]


def save(part, results):
    (RESULTS / f"{part}.json").write_text(json.dumps(results, indent=1))


def load(part):
    """None if the part has not been run."""
    path = RESULTS / f"{part}.json"
    return json.loads(path.read_text()) if path.exists() else None


def name_of(contest):
    return re.sub(r"^headline/|/iterations:.*", "", contest["name"])


def ratios_of(contest, kind):
    """Each library's own ratio. `kind` is "vs" for those that the target is against, and "also" for the others."""
    return {key.split(":")[1]: value for key, value in contest.items() if key.startswith(kind + ":")}


def misses(contest):
    return contest["ratio"] < contest.get("must", 0)


def meets_aim(contest):
    return "aim" in contest and contest.get("aim_ratio", contest["ratio"]) >= contest["aim"]


def group(runs_by_compiler):
    """The headlines as [(title, against, {case: {compiler: [its result in each run]}})]."""
    groups = {start: {} for start, _, _ in GROUPS}
    for compiler, runs in runs_by_compiler.items():
        for run in runs:
            for contest in run:
                name = name_of(contest)
                [start] = [start for start in groups if name.startswith(start)]
                case = name.removeprefix(start).replace("/", ", ").replace("_", " ")
                groups[start].setdefault(case, {}).setdefault(compiler, []).append(contest)
    return [(title, against, groups[start]) for start, title, against in GROUPS if groups[start]]

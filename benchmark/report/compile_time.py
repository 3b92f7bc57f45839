"""The contest of compile times: a program of one kernel beside a unit of standard headers."""

import statistics
import subprocess
import tempfile
import time

COMPILE = ["g++", "-std=c++20", "-O2", "-fopenmp", "-Iinclude"]
ROUNDS = 3


def measure():
    """Returns the contest in the form that the benchmark programs report."""
    times = {"one_kernel": [], "baseline": []}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            for unit, seconds in times.items():
                start = time.perf_counter()
                subprocess.run([*COMPILE, "-c", f"benchmark/compile/{unit}.cpp", "-o", f"{folder}/{unit}.o"], check=True)
                seconds.append(time.perf_counter() - start)
        subprocess.run([*COMPILE, f"{folder}/one_kernel.o", "-o", f"{folder}/program"], check=True)
        subprocess.run([f"{folder}/program"], check=True)
    ours, baseline = (statistics.median(seconds) for seconds in times.values())
    print(f"compile: {ours:.2f} s beside {baseline:.2f} s, which is {ours / baseline:.2f} times as long", flush=True)
    ratio = baseline / ours
    return {"name": "headline/compile/one_kernel", "real_time": 1e6 * ours, "time_unit": "us", "ratio": ratio,
            "vs:headers": ratio, "must": 1 / 3, "aim": 1 / 2}

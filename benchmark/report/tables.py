"""The page's tables, as Markdown."""

import math
import re
import statistics

from builds import PRESETS
from results import meets_aim, misses, name_of, ratios_of

MOST_GROWTH = 12  # at ten times the size

# The other benchmarks in order: a program, what it measures, and a pattern that takes a row and a column from names.
LAST = r"(?P<row>.*)/(?P<column>.*)"
OTHERS = {
    "kernels": [
        ("blocks", "block kernels, beside the same algorithms by hand", r"(?P<row>)(?P<column>.*)"),
        ("black_scholes", "option prices on one thread", r".*/(?P<row>)(?P<column>.*)"),
        ("scalar", "a root that has to set `errno`, while the peer's does not", r"scalar/" + LAST),
        ("pack_operations", "on one thread", LAST),
    ],
    "math": [("math", "on one thread", r"math/" + LAST)],
    "algorithms": [
        ("algorithms", "the sum of floats", r"(?P<row>reduce)/(?P<column>.*)"),
        ("algorithms", "histograms", r"histogram/" + LAST),
        ("scans", "`copy_if`, by the share that it keeps", r"copy_if/" + LAST),
        ("sort", "16M keys", r"sort/16M/(?P<column>.*)/(?P<row>.*)"),
        ("sort", "few keys", r"sort/small/(?P<row>)(?P<column>.*)"),
    ],
    "arrays": [
        ("expressions", "statements on one thread", r"(?P<row>[^/]*)/(?P<column>.*)"),
        ("axes", "reductions along an axis, beside a loop that only reads", r"(?P<row>[^/]*)/(?P<column>.*)"),
        ("fft", "beside FFTW with the same planner flags", r"(?P<column>[^/]*/[^/]*)/(?P<row>.*)"),
        ("matmul", "rows, inner length and columns, on one thread", r"(?P<row>.*)(?P<column>)"),
    ],
    "graphs": [("graph", "the replay of 1000 nodes, each an average of two rows", r"graph/" + LAST),
               ("pipeline", "two stages on two queues, beside views that events order", r"pipeline/(?P<row>)(?P<column>.*)")],
}
TOOLBOX = {
    "toolbox": [
        ("convolve", "taps over 2^20 floats, on all cores", r"(?P<row>.*)(?P<column>)"),
        ("selection", "`median` of floats, beside `std::nth_element` on a copy", r"median/(?P<row>)(?P<column>.*)"),
        ("selection", "`top_k` of floats, beside the same", r"top_k/(?P<row>)(?P<column>.*)"),
        ("linalg", "order 512, on the BLAS's own threads", r"(?P<column>[^/]*)/(?P<row>.*)"),
        ("npy", "beside plain reads and writes, through the page cache", r"(?P<row>.*)/(?P<column>[^/]*)"),
    ],
}


def table(header, rows):
    lines = ["|" + "|".join(f" {cell} " if cell != "" else " " for cell in row) + "|" for row in [header, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def figure(ratio):
    """Rounded down, so that a miss never reads as its bound."""
    digits = 2 if ratio < 10 else 0
    return f"{math.floor(ratio * 10**digits) / 10**digits:.{digits}f}"


def marked(contest):
    return f"**{figure(contest['ratio'])}**" if misses(contest) else figure(contest["ratio"])


def bound(contest, kind):
    return f"{round(contest[kind], 2):g}" if kind in contest else "none"


def each_peer(by_compiler):
    """The median of each library, by compiler, unless the only one is in the row already."""
    first = next(iter(by_compiler.values()))[0]
    named, others = ratios_of(first, "vs"), ratios_of(first, "also")

    def medians(key):
        return "/".join(figure(statistics.median(run[key] for run in runs)) for runs in by_compiler.values())

    return ", ".join([f"{library} {medians('vs:' + library)}" for library in named if len(named) > 1] +
                     [f"*{library}* {medians('also:' + library)}" for library in others])


def headlines(groups):
    rows = []
    counts = {compiler: [] for compiler in PRESETS}
    for title, against, cases in groups:
        for number, (case, by_compiler) in enumerate(cases.items()):
            first = next(iter(by_compiler.values()))[0]
            cells = []
            for compiler in PRESETS:
                runs = by_compiler.get(compiler, [])
                cells.append(" ".join(map(marked, runs)) + (" ✓" if runs and all(map(meets_aim, runs)) else ""))
                if runs:
                    counts[compiler].append(not any(map(misses, runs)))
            rows.append([f"{title}, against {against}" if number == 0 else "", case, bound(first, "must"),
                         bound(first, "aim"), *cells, each_peer(by_compiler)])
    rows.append(["On a GPU, against CUDA by hand and CUB", "[not measured](#gpus)", "0.95; scan 0.8", "1",
                 *("" for _ in PRESETS), ""])
    summary = " and ".join(f"{sum(held)} of {len(held)} cases with {compiler}" for compiler, held in counts.items() if held)
    return (f"Every run reaches the bound in {summary}.\n\n" +
            table(["Work", "Case", "Must", "Aim", *PRESETS, "Each peer: " + "/".join(PRESETS)], rows))


def pivot(caption, cells):
    """`cells` has contests by (row, column). Peers and targets stand in the caption, the heads or the rows."""
    rows = {row: [] for row, _ in cells}
    columns = {column: [] for _, column in cells}
    added_heads = []
    for head, phrase, fact in (("Against", "against", lambda contest: ", ".join(ratios_of(contest, "vs"))),
                               ("Target", "target", lambda contest: bound(contest, "must"))):
        facts = {place: fact(contest) for place, contest in cells.items()}
        by_column = {(column, value) for (_, column), value in facts.items()}
        if len(set(facts.values())) == 1:
            caption += f"; {phrase} {next(iter(facts.values()))}"
        elif len(by_column) == len(columns):
            for column, value in by_column:
                columns[column].append(f"{phrase} {value}")
        else:
            added_heads.append(head)
            for row, notes in rows.items():
                notes.append("; ".join(dict.fromkeys(value for (at, _), value in facts.items() if at == row)))

    def cell(contest):
        shown = ", ".join(f"*{library}* {figure(ratio)}" for library, ratio in ratios_of(contest, "also").items())
        return marked(contest) + (f" ({shown})" if shown else "")

    def words(name):
        return name.replace("/", ", ")

    heads = [words(column) + (f" ({', '.join(notes)})" if notes else "") or "Ratio" for column, notes in columns.items()]
    body = [[words(row) or "Ratio", *(cell(cells[row, column]) if (row, column) in cells else "" for column in columns),
             *notes] for row, notes in rows.items()]
    return f"{caption}.\n\n" + table(["", *heads, *added_heads], body)


def others(contests, layout):
    """The tables by section of the page."""
    left = list(contests)
    sections = {}
    for section, layouts in layout.items():
        parts = []
        for program, caption, pattern in layouts:
            cells = {(match["row"], match["column"]): contest for contest in left
                     if contest["program"] == program and (match := re.fullmatch(pattern, name_of(contest)))}
            left = [contest for contest in left if contest not in cells.values()]
            if cells:
                parts.append(pivot(f"`script/bench {program}`: {caption}", cells))
        sections[section] = "\n\n".join(parts)
    if left:
        raise SystemExit(f"benchmark/report/tables.py has no table for {', '.join(map(name_of, left))}")
    return sections


def growth(results):
    def pair(result, key, scale, digits):
        small, large = result[key] * scale, result[key + "_x10"] * scale
        factor = f"{large / small:.1f}" if small >= 1 else ""  # less is lost in the noise
        is_steep = factor and float(factor) > MOST_GROWTH
        return [f"{small:.{digits}f}", f"{large:.{digits}f}", f"**{factor}**" if is_steep else factor]

    return table(["Work", "Size", "ms", "at ten times", "Growth", "MiB", "at ten times", "Growth"],
                 [[name_of(result).replace("_", " "), result["label"], *pair(result, "seconds", 1000, 1),
                   *pair(result, "MiB", 1, 1)] for result in results])


def gpu(comparison):
    keys = ["instructions", "registers", "loads", "stores", "spills"]
    rows = [[row["name"], row["peer"], *(f"{row['ours'][key]} / {row['theirs'][key]}" for key in keys)]
            for row in comparison["rows"]]
    return (f"anylane / the peer, with nvcc {comparison['nvcc']} and `{comparison['flags']}`:\n\n" +
            table(["Kernel", "Peer", "Instructions", "Registers", "Widest load", "Widest store", "Stack and spills"], rows))

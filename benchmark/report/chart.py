"""The headlines as an SVG chart: a row for each contest, on a logarithmic axis of ratios."""

import math
import statistics
from html import escape

from builds import PRESETS
from results import misses

WIDTH, LEFT, RIGHT, TOP, ROW, GAP = 860, 330, 835, 62, 15, 8
TICKS = [0.125, 0.25, 0.5, 1, 2, 4, 8]
COLOURS = dict(zip(PRESETS, ["#0072b2", "#d55e00"]))


def text(x, y, words, anchor="start", weight="normal"):
    return f'<text x="{x:.0f}" y="{y + 4}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'


def line(x1, y1, x2, y2, colour, width=1):
    return f'<path d="M{x1:.1f} {y1}L{x2:.1f} {y2}" stroke="{colour}" stroke-width="{width}"/>'


def dot(x, y, colour, is_hollow=False):
    return f'<circle cx="{x:.1f}" cy="{y}" r="3" stroke="{colour}" fill="{"white" if is_hollow else colour}"/>'


def legend():
    y = TOP - 26
    marks = [(lambda x, colour=colour: dot(x, y, colour), compiler) for compiler, colour in COLOURS.items()]
    marks += [(lambda x: dot(x, y, "#555", True), "a miss"), (lambda x: line(x, y - 6, x, y + 6, "black", 2), "must"),
              (lambda x: line(x, y - 6, x, y + 6, "#009e73", 2), "aim")]
    return [part for number, (mark, words) in enumerate(marks)
            for part in (mark(LEFT + 80 * number), text(LEFT + 80 * number + 9, y, words))]


def draw(groups):
    ratios = [run["ratio"] for _, _, cases in groups for case in cases.values() for runs in case.values() for run in runs]
    low = max([TICKS[0]] + [tick for tick in TICKS if tick <= min(*ratios, 1 / 3)])
    high = min([TICKS[-1]] + [tick for tick in TICKS if tick >= max(*ratios, 2)])

    def x_of(ratio):
        return LEFT + (RIGHT - LEFT) * math.log(min(max(ratio, low), high) / low) / math.log(high / low)

    bands, marks, y = [], [], TOP
    for number, (title, _, cases) in enumerate(groups):
        if number % 2 == 0:
            bands.append(f'<rect y="{y - 11}" width="{WIDTH}" height="{ROW * len(cases) + GAP}" fill="#f3f3f3"/>')
        marks.append(text(8, y, title, weight="bold"))
        for case, by_compiler in cases.items():
            first = next(iter(by_compiler.values()))[0]
            marks += [text(LEFT - 12, y, case, "end"), line(x_of(first["must"]), y - 6, x_of(first["must"]), y + 6, "black", 2)]
            if "aim" in first and "aim_ratio" not in first:  # else it is against other peers than the dots
                marks.append(line(x_of(first["aim"]), y - 6, x_of(first["aim"]), y + 6, "#009e73", 2))
            for offset, (compiler, runs) in zip((-3, 3), by_compiler.items()):
                values = [run["ratio"] for run in runs]
                marks += [line(x_of(min(values)), y + offset, x_of(max(values)), y + offset, COLOURS[compiler], 1.5),
                          dot(x_of(statistics.median(values)), y + offset, COLOURS[compiler], any(map(misses, runs)))]
            y += ROW
        y += GAP
    axis = [part for tick in TICKS if low <= tick <= high
            for part in (line(x_of(tick), TOP - 11, x_of(tick), y - 11, "#888" if tick == 1 else "#d8d8d8"),
                         text(x_of(tick), y, f"{tick:g}", "middle"))]
    title = "The peer's time over anylane's: median and range of the runs. Further right is faster."
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 16}" viewBox="0 0 {WIDTH} {y + 16}" '
        'font-family="sans-serif" font-size="11">', '<rect width="100%" height="100%" fill="white"/>',
        text(8, 14, title, weight="bold"), *legend(), *bands, *axis, *marks, "</svg>\n"])

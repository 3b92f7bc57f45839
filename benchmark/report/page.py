"""Fills the marked parts of docs/performance.md. One whose benchmarks have not been run here stays as it is."""

import re
from pathlib import Path

import chart
import results
import tables

PAGE = Path("docs/performance.md")
CHART = Path("docs/performance.svg")


def write():
    sections = {}
    if groups := results.headlines():
        sections["headlines"] = tables.headlines(groups)
    if machine := results.load("machine"):
        sections["machine"] = tables.table(["", ""], machine.items())
    if others := results.load("others"):
        sections |= tables.others(others)
    if growth := results.load("growth"):
        sections["growth"] = tables.growth(growth)
    if gpu := results.load("gpu"):
        sections["gpu"] = tables.gpu(gpu)

    text = PAGE.read_text()
    for name, body in sections.items():
        marked = re.search(rf"<!-- generated: {name} -->\n(.*?)<!-- end -->", text, re.S)
        if not marked:
            raise SystemExit(f"{PAGE} lacks the markers <!-- generated: {name} --> and <!-- end -->")
        text = f"{text[:marked.start(1)]}\n{body}\n\n{text[marked.end(1):]}"
    PAGE.write_text(text)
    if groups:
        CHART.write_text(chart.draw(groups))
    print(f"{PAGE}: wrote {', '.join(sections) or 'nothing, as there are no results in ' + str(results.RESULTS)}")

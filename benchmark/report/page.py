"""Fills the marked parts of the pages. One whose benchmarks have not been run here stays as it is."""

import re
from pathlib import Path

import chart
import results
import tables

HEADLINES = Path("docs/performance.md")
OTHERS = Path("docs/benchmarks.md")
APPLICATIONS = Path("docs/applications.md")
CHART = Path("docs/performance.svg")


def fill(page, sections):
    text = page.read_text()
    for name, body in sections.items():
        marked = re.search(rf"<!-- generated: {name} -->\n(.*?)<!-- end -->", text, re.S)
        if not marked:
            raise SystemExit(f"{page} lacks the markers <!-- generated: {name} --> and <!-- end -->")
        text = f"{text[:marked.start(1)]}\n{body}\n\n{text[marked.end(1):]}"
    page.write_text(text)
    print(f"{page}: wrote {', '.join(sections)}")


def set_up(part):
    return tables.table(["", ""], part["machine"].items())


def write():
    if headlines := results.load("headlines"):
        groups = results.group(headlines["runs"])
        CHART.write_text(chart.draw(groups))
        fill(HEADLINES, {"machine": set_up(headlines),
                         "headlines": f"![The table below as a chart]({CHART.name})\n\n{tables.headlines(groups)}"})
    if growth := results.load("growth"):
        is_same = headlines and headlines["machine"]["Machine"] == growth["machine"]
        machine = "On the machine of the headlines" if is_same else growth["machine"]
        fill(HEADLINES, {"growth": f"{machine}, with g++:\n\n{tables.growth(growth['results'])}"})
    if applications := results.load("applications"):
        cells = {("", results.name_of(contest).removeprefix("applications/").replace("_", " ")): contest
                 for contest in applications["contests"]}
        fill(APPLICATIONS, {"ratios": tables.pivot(f"{applications['machine']}, with g++", cells)})
    if gpu := results.load("gpu"):
        fill(HEADLINES, {"gpu": tables.gpu(gpu)})
    if others := results.load("others"):
        fill(OTHERS, {"machine": set_up(others), **tables.others(others["contests"], tables.OTHERS)})
    if toolbox := results.load("toolbox"):
        body = tables.others(toolbox["contests"], tables.TOOLBOX)["toolbox"]
        fill(OTHERS, {"toolbox": f"{toolbox['machine']}, with g++.\n\n{body}"})

#!/usr/bin/python3
"""Saves pictures of an HTML report, and prints what its console says."""
import argparse
import re
from pathlib import Path

from page import Page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("address", nargs="*", help="such as view=loops&run=2; default: every view")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--height", type=int, help="default: the whole page")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    with Page() as page:
        page.resize(options.width)
        page.prefer_dark(options.dark)
        page.open(options.report)
        for address in options.address or [f"view={name}" for name in page.views()]:
            page.open(options.report, address)
            name = re.sub(r"\W+", "-", address) + f"-{options.width}" + "-dark" * options.dark
            page.screenshot(options.directory / f"{name}.png", options.height)
            print(options.directory / f"{name}.png", *page.complaints(), sep="\n  ")


if __name__ == "__main__":
    main()

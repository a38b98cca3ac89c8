"""What the checks of the page share. They run in a directory that holds a project."""
import json
import re
import subprocess
import unittest

from page import Page

UNITS = {"": 1, "%": 0.01, "s": 1, "ms": 1e-3, "µs": 1e-6,
         "B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}


def advmpi(*arguments):
    return subprocess.run(["advmpi", *map(str, arguments)], check=True, timeout=60,
                          stdout=subprocess.PIPE).stdout


def report(name, *options):
    """The JSON report."""
    return json.loads(advmpi("--report", name, "--format", "json", *options))


def write_page(name="summary", *options, path="report.html"):
    advmpi("--report", name, "--report-output", path, *options)
    return path


class PageTest(unittest.TestCase):
    """One browser for the class. A console error or a request fails the test that caused it."""

    @classmethod
    def setUpClass(cls):
        cls.path = write_page()
        cls.page = Page()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        self.assertEqual(self.page.complaints(), [])

    def open(self, address=""):
        self.page.open(self.path, address)

    def assert_shows(self, text, value):
        """text, such as "4.20 ms", "<0.1%" or "1,002", is value rounded to the digits shown."""
        if value is None:
            self.assertEqual(text, "–")
            return
        match = re.fullmatch(r"(<?)([-+]?[\d,]+(?:\.(\d+))?) ?(\S*)", text)
        self.assertIsNotNone(match, f"{text!r} is no figure")
        below, digits, decimals, unit = match.groups()
        shown = float(digits.replace(",", "")) * UNITS[unit]
        if below:
            self.assertTrue(0 < value < shown, f"{text} for {value}")
        else:
            rounding = 0.5001 * 10**-len(decimals or "") * UNITS[unit]
            self.assertAlmostEqual(shown, value, delta=rounding, msg=text)

"""Checks the reports on the odd program that lie in the current directory."""
import csv
import json
import re
from pathlib import Path

FUNCTION = "=SUM(1,2); </script>"
FILE_NAME = "=cmd|' a,\"b\";<\x1b[31m\t\r\n\ufffd\ufffd"


def read(name):
    return Path(name).read_bytes().decode("utf-8")


def check_csv(name, rows):
    with open(name, encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file, strict=True))
    assert len(records) == len(rows) > 0, name
    for record, row in zip(records, rows):
        assert row.keys() - record.keys() <= {"slurm"} and None not in record, name
        for key, value in row.items():
            if isinstance(value, float):
                assert abs(float(record[key]) - value) <= 1e-3 * abs(value), (name, key)
            elif isinstance(value, str) and key != "notes":
                guard = "'" if value.startswith(tuple("=+-@")) else ""
                assert record[key] == guard + value, (name, record[key], value)


reports = {path.stem: json.loads(read(path)) for path in Path().glob("*.json")}
for stem, report in reports.items():
    check_csv(f"{stem}.csv", report["rows"])
assert any(row["function"] == "main" and row["module"] == FILE_NAME
           and row["file"].endswith(f"</script>/{FILE_NAME}.c")
           for row in reports["survey"]["rows"]), reports["survey"]
assert FUNCTION in [row["function"] for row in reports["survey"]["rows"]]
assert [row["name"] for row in reports["threads"]["rows"]] == ['@a,"b"\n\x1b[2J\ufffd']
assert "</script>" in reports["runs"]["run"]["command"]

for path in [*Path().glob("*.text"), "stacks.folded"]:
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", read(path)), (path, read(path))
assert "=SUM(1,2)" in read("survey.text") and re.search(r" 0\.\d", read("survey.text"))
assert all(re.fullmatch(r".+ \d+", line) for line in read("stacks.folded").splitlines())
assert ";main;=SUM(1,2): </script>" in read("stacks.folded")

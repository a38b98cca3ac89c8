"""Usage: compare.py EXPECTED.jsonl PROJECT

Every figure of the expected reports must still be reported. Columns, metrics and notes may be
added, and what was null may have become known.
"""
import json
import subprocess
import sys


def differences(expected, actual, where):
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key not in actual:
                yield f"{where}.{key} is gone"
            elif key == "notes":
                yield from (f"{where}: no note {n!r}" for n in value if n not in actual[key])
            else:
                yield from differences(value, actual[key], f"{where}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield f"{where} had {len(expected)} rows, and has {len(actual)}"
        for index, pair in enumerate(zip(expected, actual)):
            yield from differences(*pair, f"{where}[{index}]")
    elif expected is not None and expected != actual:
        yield f"{where} was {expected!r}, and is {actual!r}"


def compare(expected, project):
    name, run = expected["report"], str(expected["run"]["id"])
    command = ["advmpi", "--report", name, "--run", run, "--format", "json", "-r", project]
    actual = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    if name == "summary":
        for report in expected, actual:
            report["rows"] = {row["metric"]: row["value"] for row in report["rows"]}
    return differences(expected, actual, f"run {run}: {name}")


def main(path, project):
    with open(path, encoding="utf-8") as lines:
        reports = [json.loads(line) for line in lines]
    found = [text for report in reports for text in compare(report, project)]
    if found or not reports:
        sys.exit("\n".join(found) or f"{path} is empty")


if __name__ == "__main__":
    main(*sys.argv[1:])

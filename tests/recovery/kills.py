"""Usage: kills.py COUNT SEED MPIRUN

Kills COUNT jobs of two ranks, all in one project, in turn while they collect, write collectively
and merge. What a kill leaves on disk tells which phase it hit; a miss is checked too, and repeated.
"""
import contextlib
import glob
import json
import os
import random
import signal
import subprocess
import sys
import time

# What is on disk only during the phase, and how long after its appearance the kill may come.
PHASES = {
    "collection": ("p/*.pending/*.journal", 2.0),
    "write": ("p/*.pending/staged.h5?*", 0.008),
    "merge": ("p/advmpi.h5.lock/*", 0.1),
}
MISSES_ALLOWED = 30


def report(name, *options):
    command = ["advmpi", "--report", name, "--format", "json", "-r", "p", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def descendants(pid):
    found = []
    for path in glob.glob(f"/proc/{pid}/task/*/children"):
        with contextlib.suppress(OSError), open(path, encoding="ascii") as children:
            found += map(int, children.read().split())
    return found + [deeper for child in found for deeper in descendants(child)]


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat", encoding="ascii") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def kill_in(phase, mpirun, rng):
    """Returns the time of the kill, or None if the job had ended."""
    sign, longest_s = PHASES[phase]
    environment = dict(os.environ, **({"DOOMED_WAITS": "1"} if phase == "collection" else {}))
    command = [mpirun, "-n", "2", "advmpi", "-c", "survey", "-r", "p", "--", "doomed", "well"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as job:
        while job.poll() is None and not glob.glob(sign):
            time.sleep(0.0005)
        time.sleep(rng.uniform(0, longest_s))
        victims = descendants(job.pid) if job.poll() is None else []
        killed_at = time.time()
        for pid in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        # A collector may have been forking just then.
        job.terminate()
    while any(map(is_alive, victims)):
        time.sleep(0.01)
    return killed_at if victims else None


def loss_s(run, killed_at):
    ranks = report("ranks", "--run", str(run["id"]))["rows"]
    ends = [run["start_unix_s"] + r["elapsed_s"] for r in ranks if r["ending"] != "exit 0"]
    return killed_at - min(ends, default=killed_at)


def main(count, seed, mpirun):
    rng = random.Random(seed)
    subprocess.run(["advmpi", "-c", "survey", "-r", "p", "--quiet", "--", "true"], check=True)
    runs = report("runs")["rows"]
    surveys = {1: report("survey")}
    hits = dict.fromkeys(PHASES, 0)
    misses = 0
    worst_s = 0.0
    while sum(hits.values()) < count:
        phase = min(hits, key=hits.get)
        started_at = time.time()
        killed_at = kill_in(phase, mpirun, rng)
        hit = bool(killed_at and glob.glob(PHASES[phase][0]))
        earlier, runs = runs, report("runs")["rows"]
        assert runs[: len(earlier)] == earlier, f"a kill in the {phase} changed earlier runs"
        if len(runs) == len(earlier):
            assert phase == "collection", f"a kill in the {phase} lost the run"
            worst_s = max(worst_s, killed_at - started_at)
            subprocess.run("rm -r p/*.pending", shell=True, check=True)
        else:
            assert len(runs) == len(earlier) + 1, f"a kill in the {phase} split the run"
            assert phase != "merge" or runs[-1]["status"] == "complete", runs[-1]
            assert os.listdir("p") == ["advmpi.h5"], os.listdir("p")
            worst_s = max(worst_s, loss_s(runs[-1], killed_at) if killed_at else 0)
            surveys[runs[-1]["id"]] = report("survey")
        hits[phase] += hit
        misses += not hit
        assert misses <= MISSES_ALLOWED + count, f"the kills keep missing the {phase}"
    for run, survey in surveys.items():
        assert report("survey", "--run", str(run)) == survey, f"run {run} has changed"
    print(f"kills: {hits}, and {misses} beside them; worst loss {worst_s:.2f} s")
    assert worst_s <= 1


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])

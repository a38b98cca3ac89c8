#!/usr/bin/env python3
"""read_project.py advmpi.h5 [RUN]: a run's hottest loops, and each rank's time in MPI."""

import sys

import h5py  # type: ignore
import numpy


def text(cell: bytes) -> str:
    return cell.decode(errors="replace") or "?"


def print_loops(run: h5py.Group) -> None:
    survey = run["reports/survey"][:]
    loops = survey[survey["kind"] == b"loop"]
    for loop in loops[numpy.argsort(-loops["self_s"])][:5]:
        where = f"{text(loop['file'])}:{loop['line']}" if loop["line"] >= 0 else "no line"
        print(f"{loop['self_s']:8.3f} s  loop in {text(loop['function'])} ({where})")


def print_mpi_times(run: h5py.Group) -> None:
    calls = run["data/calls"][:]
    calls = calls[calls["time_ns"] >= 0]
    times_ns = numpy.bincount(calls["rank"], weights=calls["time_ns"])
    for rank in numpy.unique(calls["rank"]):
        print(f"{times_ns[rank] / 1e9:8.3f} s  in MPI on rank {rank}")


def main(path: str, run_id: str = "") -> None:
    with h5py.File(path, "r", locking=False) as project:
        if project.attrs.get("format") != b"advmpi" or project.attrs["major"] != 1:
            sys.exit(f"{path} is not an advmpi project of format 1")
        run = project["runs"][run_id or max(project["runs"], key=int)]
        print_loops(run)
        print_mpi_times(run)


if __name__ == "__main__":
    main(*sys.argv[1:])

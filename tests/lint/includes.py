#!/usr/bin/env python3
"""includes.py FILE...: holds the includes of C files to the layout. Run at the top of the tree.

A folder includes only itself, src/base and the folders in MAY_USE. A third-party header reaches
only its OWNERS, whether directly or through one of our headers.
"""

import functools
import os
import re
import sys
from fnmatch import fnmatch

MAY_USE = {
    "src/cli": ["src/*", "slurm"],
    "src/report": ["src/analysis", "src/profile"],
    "src/analysis": ["src/profile"],
    "src/merge": ["src/store", "src/binary", "src/analysis", "src/profile"],
    "src/collect": ["src/unwind", "src/rewrite", "src/trace", "src/roofs", "src/binary",
                    "src/profile", "slurm"],
    "mpi": ["src/profile"],
    "src/agent": ["src/profile"],
    "src/store": ["src/profile"],
    "src/unwind": ["src/binary"],
    "src/rewrite": ["src/binary"],
    "src/trace": ["src/profile"],
    "src/roofs": [],
    "src/binary": [],
    "slurm": [],
    "src/profile": [],
    "src/base": [],
    "share": ["src/cli", "src/profile"],
}

# Of mpi/, only the writer module may use the store: the preloaded layer needs libc alone.
MAY_ALSO_USE = {"mpi/writer*": ["src/store"]}

# Third-party headers, and the files that may see them.
OWNERS = [
    (["linux/perf_event.h", "perfmon/*", "sys/ptrace.h", "hwloc.h", "hwloc/*"], ["src/collect/*"]),
    (["mpi.h", "mpi-ext.h"], ["mpi/*", "src/store/*parallel*", "src/store/staged_write.*"]),
    (["hdf5.h", "hdf5_hl.h", "H5*.h"], ["src/store/*"]),
    (["libelf.h", "gelf.h", "elfutils/*"], ["src/binary/*"]),
    # Only the standard's constants, which need no library.
    (["dwarf.h"], ["src/binary/*", "src/unwind/*"]),
    (["Zydis/Encoder.h"], ["src/rewrite/*"]),
    (["Zydis/*", "Zycore/*"], ["src/binary/*", "src/rewrite/*"]),
    (["slurm/slurm.h", "slurm/slurm_*.h", "slurm/slurmdb.h", "slurm/spank.h"], ["slurm/*"]),
]

UNRESTRICTED = ("tests/", "examples/")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns)


def folder_of(path):
    parts = path.split("/")
    return "/".join(parts[:2]) if parts[0] == "src" else parts[0]


def resolve(name, includer):
    """The file of ours that name stands for, or None."""
    for base in (os.path.dirname(includer), "src", "."):
        path = os.path.normpath(os.path.join(base, name))
        if os.path.isfile(path):
            return path
    return None


@functools.lru_cache(maxsize=None)
def includes_of(path):
    """(line number, name, our file or None) for each include."""
    with open(path, errors="replace") as file:
        found = [(number, INCLUDE.match(line)) for number, line in enumerate(file, 1)]
    return [(number, match[1], resolve(match[1], path)) for number, match in found if match]


def foreign_headers(name, ours, seen):
    """The headers from outside the tree that an include brings in."""
    if not ours:
        yield name
    elif ours not in seen:
        seen.add(ours)
        for _, inner_name, inner_ours in includes_of(ours):
            yield from foreign_headers(inner_name, inner_ours, seen)


def usable_folders(path):
    extra = [used for files, uses in MAY_ALSO_USE.items() if fnmatch(path, files) for used in uses]
    return [folder_of(path), "src/base", *MAY_USE[folder_of(path)], *extra]


def violations(path):
    if folder_of(path) not in MAY_USE:
        yield f"{path}: {folder_of(path)} is not a folder of the layout"
        return
    for number, name, ours in includes_of(path):
        if ours and not matches(folder_of(ours), usable_folders(path)):
            yield f"{path}:{number}: {folder_of(path)} may not use {folder_of(ours)} ({name})"
        for header in sorted(set(foreign_headers(name, ours, set()))):
            owners = next((files for headers, files in OWNERS if matches(header, headers)), ["*"])
            if not matches(path, owners):
                route = f", but comes in through {name}" if ours else ""
                yield f"{path}:{number}: {header} is only for {' and '.join(owners)}{route}"


def main(paths):
    paths = [path for path in map(os.path.normpath, paths) if not path.startswith(UNRESTRICTED)]
    found = [violation for path in paths for violation in violations(path)]
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

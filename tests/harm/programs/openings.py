"""Usage: openings.py FILE COMMAND...: prints how often FILE is opened while COMMAND runs."""
import ctypes
import os
import struct
import subprocess
import sys

IN_ACCESS, IN_CLOSE_NOWRITE, IN_OPEN = 0x1, 0x10, 0x20

libc = ctypes.CDLL(None)
watcher = libc.inotify_init()
# Like events in a row would be merged; the other kinds keep them apart.
libc.inotify_add_watch(watcher, os.fsencode(sys.argv[1]), IN_ACCESS | IN_CLOSE_NOWRITE | IN_OPEN)
status = subprocess.call(sys.argv[2:])
masks = [event[1] for event in struct.iter_unpack("iIII", os.read(watcher, 1 << 16))]
print("opened", masks.count(IN_OPEN), "times")
sys.exit(status)

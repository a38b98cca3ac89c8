"""Calls through mpi4py, for two ranks."""

from mpi4py import MPI

world = MPI.COMM_WORLD
assert world.size == 2
other = 1 - world.rank
inbox = bytearray(100)
for _ in range(5):
    request = world.Irecv(inbox, other)
    world.Send(bytes([world.rank]) * 12, other)
    request.Wait()
assert inbox[11] == other

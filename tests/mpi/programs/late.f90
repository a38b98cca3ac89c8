! Rank 1 spends a good while in one MPI call.
program late
    use mpi_f08
    implicit none
    integer :: rank

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    if (rank == 0) call execute_command_line('sleep 0.5')
    call MPI_Barrier(MPI_COMM_WORLD)
    call MPI_Finalize()
end program

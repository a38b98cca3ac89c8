#!/bin/bash
# Profiles every rank:  sbatch whole-job.sbatch ./app ARGS
#SBATCH --job-name=whole-job
#SBATCH --nodes=2
#SBATCH --ntasks=4
#SBATCH --time=10
set -eu

srun advmpi --collect survey --project-dir profile -- "$@"

# Inside a job, a report is about that job's newest run, whoever else shares the project.
advmpi --report mpi --project-dir profile

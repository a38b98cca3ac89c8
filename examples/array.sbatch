#!/bin/bash
# Runs the program once for each number from 1 to 20, all into one project:
#     sbatch array.sbatch ./app ARGS
# Afterwards --run job:ARRAY_TASK picks one of the runs.
#SBATCH --job-name=array
#SBATCH --array=1-20
#SBATCH --ntasks=1
#SBATCH --time=10
set -eu

srun advmpi --collect survey --project-dir profile -- "$@" "$SLURM_ARRAY_TASK_ID"

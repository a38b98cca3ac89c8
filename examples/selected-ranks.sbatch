#!/bin/bash
# Profiles the first rank of each node; the others run untouched:
#     sbatch selected-ranks.sbatch ./app ARGS
#SBATCH --job-name=selected-ranks
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=10
set -eu

srun advmpi --collect survey --ranks per-node --project-dir profile -- "$@"
advmpi --report ranks --project-dir profile

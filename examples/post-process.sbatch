#!/bin/bash
# Reads another job's profile in three ways. With afterany it also runs if that job was killed:
#     job=$(sbatch --parsable whole-job.sbatch ./app)
#     sbatch --dependency="afterany:$job" post-process.sbatch "$job"
#SBATCH --job-name=post-process
#SBATCH --ntasks=1
#SBATCH --time=5
set -euo pipefail

choice=(--project-dir profile --run "job:$1")

# Takes in what a killed job has left, so that h5py sees it too.
advmpi --merge --project-dir profile

# CSV. The header names the columns. This report has no commas inside its cells.
advmpi --report mpi --format csv "${choice[@]}" | awk -F, '
    NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
    { print "csv:", $column["call"], $column["calls"], "calls" }'

# JSON.
advmpi --report summary --report-output "summary-$1.json" "${choice[@]}"
jq -r '.run | "json: ranks \(.profiled_ranks) of \(.world_size), \(.status)"' "summary-$1.json"

# The project file itself.
"${PYTHON:-python3}" - profile/advmpi.h5 "$(jq .run.id "summary-$1.json")" <<'END'
import sys
import h5py

with h5py.File(sys.argv[1], "r", locking=False) as project:
    for rank in project["runs"][sys.argv[2]]["reports/ranks"][:]:
        print(f"h5py: rank {rank['rank']} on {rank['host'].decode()}, {rank['cpu_s']:.2f} s of CPU")
END

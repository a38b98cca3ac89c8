EXTRA_DIST += examples/imbalance.c examples/quickstart
EXTRA_DIST += examples/array.sbatch examples/post-process.sbatch examples/selected-ranks.sbatch \
	examples/whole-job.sbatch

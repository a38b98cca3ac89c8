noinst_LIBRARIES += libtask.a
libtask_a_SOURCES = \
	slurm/job.c slurm/job.h \
	slurm/task.c slurm/task.h

noinst_LIBRARIES += libtask.a
libtask_a_SOURCES = \
	slurm/hostlist.c slurm/hostlist.h \
	slurm/job.c slurm/job.h \
	slurm/ranklist.c slurm/ranklist.h \
	slurm/task.c slurm/task.h

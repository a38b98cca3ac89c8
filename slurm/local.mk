noinst_LIBRARIES += libtask.a
libtask_a_SOURCES = \
	slurm/hostlist.c slurm/hostlist.h \
	slurm/job.c slurm/job.h \
	slurm/multiprog.c slurm/multiprog.h slurm/multiprog_write.c \
	slurm/ranklist.c slurm/ranklist.h slurm/ranklist_task.c slurm/ranklist_task.h \
	slurm/task.c slurm/task.h

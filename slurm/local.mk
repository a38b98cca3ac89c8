noinst_LIBRARIES += libtask.a
libtask_a_SOURCES = \
	slurm/hostlist.c slurm/hostlist.h \
	slurm/helper.c slurm/helper.h \
	slurm/job.c slurm/job.h \
	slurm/multiprog.c slurm/multiprog.h slurm/multiprog_write.c \
	slurm/ranklist.c slurm/ranklist.h slurm/ranklist_task.c slurm/ranklist_task.h \
	slurm/task.c slurm/task.h

if HAVE_SLURM
pkglibexec_PROGRAMS += advmpi-slurm advmpi-task
advmpi_slurm_SOURCES = \
	slurm/controller.c slurm/controller.h \
	slurm/ending.c slurm/ending.h \
	slurm/helper_main.c
advmpi_slurm_LDADD = libtask.a libbase.a $(SLURM_LIBS)

advmpi_task_SOURCES = slurm/spank_task.c slurm/spank_task.h
advmpi_task_LDADD = libtask.a libbase.a

# The program that loads the plugin supplies Slurm's symbols.
modexec_PROGRAMS += spank_advmpi.so
spank_advmpi_so_SOURCES = slurm/spank_plugin.c
spank_advmpi_so_CPPFLAGS = $(AM_CPPFLAGS) \
	-DPKGLIB_TO_BIN="\"$$(realpath -ms --relative-to='$(pkglibdir)' '$(bindir)')\"" \
	-DBIN_TO_PKGLIBEXEC="\"$(call from_bindir,$(pkglibexecdir))\""
spank_advmpi_so_CFLAGS = $(AM_CFLAGS) -fvisibility=default
spank_advmpi_so_LDFLAGS = $(AM_LDFLAGS) -shared
spank_advmpi_so_LDADD = -ldl
endif

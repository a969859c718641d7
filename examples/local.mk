# The examples, which "make demo" builds and runs.

EXTRA_DIST += $(addprefix examples/,demo kernel.c queues.c reverse.c)
CLEANFILES += $(addprefix examples/,kernel queues reverse)

demo: all
	@$(test_environment) $(srcdir)/examples/demo $(if $(nvidia_gpu),1,0)

.PHONY: demo

/*
 * Makes a kernel commit a fault, to prove that kernels are instrumented.  This program is not: it
 * only brings the runtime, so any report comes from the kernel's own checks.
 */
#include "ir_templates/frame.h"

#include <dlfcn.h>

int
main(int argc, char **argv)
{
	void *object = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
	KernelFunction kernel = object != NULL ? (KernelFunction) dlsym(object, "specjit_qual") : NULL;
	Frame frame = {0};
	char *memory;
	Datum *bindings;

	if (kernel == NULL)
		return EXIT_FAILURE;
	memory = calloc(1, sizeof(Frame) + 1);
	bindings = calloc(strcmp(argv[2], "overrun") == 0 ? 1 : 2, sizeof(Datum));
	frame.bindings = bindings;
	kernel(memcpy(memory + (strcmp(argv[2], "misalign") == 0), &frame, sizeof(frame)));
	free(bindings);
	free(memory);
	return EXIT_SUCCESS;
}

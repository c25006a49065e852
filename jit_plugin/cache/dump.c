#include "dump.h"

#include "miscadmin.h"
#include "storage/fd.h"

#include "jit_plugin/base/counters.h"

static void
dump_stage(const Kernel *kernel, const char *stage, const char *path)
{
	char *cause;
	StringInfo bitcode = kernel_render(kernel, stage, &cause);
	FILE *file = bitcode != NULL ? AllocateFile(path, PG_BINARY_W) : NULL;
	bool written = file != NULL && fwrite(bitcode->data, bitcode->len, 1, file) == 1;

	if (file != NULL && FreeFile(file) != 0)
		written = false;
	if (!written)
		report_failure(bitcode == NULL ? cause : psprintf("could not write \"%s\": %m", path));
}

/* Named as the stock provider names them, in the data directory. */
void
dump_bitcode(const Kernel *kernel)
{
	static int generation;

	dump_stage(kernel, "bc", psprintf("%d.%d.bc", MyProcPid, generation));
	dump_stage(kernel, "bc-opt", psprintf("%d.%d.optimized.bc", MyProcPid, generation++));
}

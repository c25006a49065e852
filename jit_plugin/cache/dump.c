/* Writing a kernel's bitcode to files.  The compiler is run again for it, and the query waits. */
#include "dump.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/file_perm.h"
#include "miscadmin.h"

#include "jit_plugin/base/failures.h"

/* Not with AllocateFile, which raises an error if the query has used up its descriptors. */
static void
write_file(const char *path, const StringInfoData *contents)
{
	int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, pg_file_create_mode);
	int problem = errno;

	if (file >= 0)
	{
		errno = ENOSPC; /* what a short write means */
		problem = write(file, contents->data, contents->len) == contents->len ? 0 : errno;
		close(file);
	}
	if (problem != 0)
		report_failure(psprintf("could not write \"%s\": %s", path, strerror(problem)));
}

static void
dump_stage(const Kernel *kernel, const char *stage, const char *path)
{
	char *cause;
	StringInfo bitcode = kernel_render(kernel, stage, &cause);

	if (bitcode == NULL)
	{
		report_failure(cause);
		return;
	}
	write_file(path, bitcode);
	pfree(bitcode->data);
}

/* Named as the stock provider names them, in the data directory. */
void
dump_bitcode(const Kernel *kernel)
{
	static int generation;

	dump_stage(kernel, "bc", psprintf("%d.%d.bc", MyProcPid, generation));
	dump_stage(kernel, "bc-opt", psprintf("%d.%d.optimized.bc", MyProcPid, generation++));
}

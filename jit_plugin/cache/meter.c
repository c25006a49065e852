/* The meter's file.  A backend inherits the postmaster's, or makes its own at its first compile. */
#include "meter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/ipc.h"

static int file = -1;
static shmem_startup_hook_type next_startup_hook;

int
meter_file(void)
{
	if (file >= 0)
		return file;
	file = memfd_create("specjit meter", MFD_CLOEXEC);
	if (file >= 0)
	{
		ReserveExternalFD();
		meter_reset();
	}
	return file;
}

/* The file outlasts a crash, which the other counters do not. */
static void
start_afresh(void)
{
	if (next_startup_hook != NULL)
		next_startup_hook();
	if (!IsUnderPostmaster)
		meter_reset();
}

void
meter_init(void)
{
	if (!process_shared_preload_libraries_in_progress)
		return;
	(void) meter_file();
	next_startup_hook = shmem_startup_hook;
	shmem_startup_hook = start_afresh;
}

Meter
meter_read(void)
{
	Meter meter;

	return file >= 0 && pread(file, &meter, sizeof(meter), 0) == sizeof(meter) ? meter
																			   : (Meter) {0};
}

void
meter_reset(void)
{
	const Meter zero = {0};

	if (file >= 0 && pwrite(file, &zero, sizeof(zero), 0) != sizeof(zero))
		elog(LOG, "specjit: could not reset the compiler's counts: %m");
}

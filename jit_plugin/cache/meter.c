/* The meter's file.  A backend inherits the postmaster's, or makes its own at its first compile. */
#include "meter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

static int file = -1;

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

void
meter_init(void)
{
	if (process_shared_preload_libraries_in_progress)
		(void) meter_file();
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

/* The cluster's file is made by the postmaster, and every backend inherits its descriptor. */
#include "meter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/ipc.h"

static int file = -1;
static Meter own;
static Meter *meter = &own;
static shmem_startup_hook_type next_startup_hook;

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
	next_startup_hook = shmem_startup_hook;
	shmem_startup_hook = start_afresh;
	file = memfd_create("specjit meter", MFD_CLOEXEC);
	meter = file >= 0 && ftruncate(file, sizeof(Meter)) == 0
				? mmap(NULL, sizeof(Meter), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
				: MAP_FAILED;
	if (meter != MAP_FAILED)
		return;
	elog(LOG, "specjit: could not share the compiler's counts: %m");
	if (file >= 0)
		close(file);
	file = -1;
	meter = &own;
}

int
meter_file(void)
{
	return file;
}

void
meter_add(const Meter *job)
{
	own.microseconds += job->microseconds;
	own.evictions += job->evictions;
}

Meter
meter_read(void)
{
	return *meter;
}

void
meter_reset(void)
{
	*meter = (Meter) {0};
}

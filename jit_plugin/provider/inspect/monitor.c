/* The views of the cache and of the counters, and the functions that empty them. */
#include "sql.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/shared.h"
#include "jit_plugin/cache/cache.h"
#include "jit_plugin/cache/disk.h"
#include "jit_plugin/cache/meter.h"

static char *
kind_of(const char *spec)
{
	const char *kind = strchr(spec, '=');

	return kind != NULL ? pnstrdup(kind + 1, strcspn(kind + 1, " \n)")) : NULL;
}

static void
return_kernel(const char *name, FunctionCallInfo fcinfo)
{
	size_t prefix_length = strlen(disk_key_prefix());
	ResultRow row = {0};
	DiskEntry entry;
	char *cause;

	if (disk_read(name, &entry, &cause) != DISK_FOUND ||
		strncmp(entry.key, disk_key_prefix(), prefix_length) != 0)
		return;
	row_add_text(&row, name);
	row_add_text(&row, kind_of(entry.key + prefix_length));
	row_add(&row, Int64GetDatum(entry.status.st_size), true);
	row_add(&row, TimestampTzGetDatum(time_t_to_timestamptz(entry.status.st_mtime)), true);
	row_add(&row, BoolGetDatum(kernel_is_loaded(entry.key)), true);
	row_add_text(&row, entry.key + prefix_length);
	row_return(&row, fcinfo);
}

/* The cache may be far larger than memory, so each entry is freed before the next is read. */
SQL_FUNCTION(specjit_kernels)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "specjit entry", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, disk_list())
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		CHECK_FOR_INTERRUPTS();
		return_kernel(lfirst(cell), fcinfo);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}
	MemoryContextDelete(scratch);
	return (Datum) 0;
}

/* Version 1.0 of the extension has only the columns that come before the meter's. */
SQL_FUNCTION(specjit_stats)
{
	Meter meter = meter_read();
	ResultRow row = {0};

	InitMaterializedSRF(fcinfo, 0);
	row_add_text(&row, state_is_shared() ? "cluster" : "backend");
	for (Counter counter = 0; counter < COUNTERS; counter++)
		row_add(&row, Int64GetDatum(counter_read(counter)), true);
	row_add(&row, Float8GetDatum((double) meter.microseconds / 1000), true);
	row_add(&row, Int64GetDatum(meter.evictions), true);
	row_add(&row, TimestampTzGetDatum(counters_since()), true);
	row_return(&row, fcinfo);
	return (Datum) 0;
}

SQL_FUNCTION(specjit_declines)
{
	const Declines *declines = declines_copy(counted_declines());

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 0; i < declines->count; i++)
	{
		const Decline *decline = &declines->entries[i];
		ResultRow row = {0};

		row_add_text(&row, decline->site);
		row_add_text(&row, decline->reason);
		row_add(&row, Int64GetDatum(decline->times), true);
		row_add(&row, Int64GetDatum((int64) Min(decline->rows, (double) (PG_INT64_MAX / 2))), true);
		row_return(&row, fcinfo);
	}
	return (Datum) 0;
}

SQL_FUNCTION(specjit_reset_stats)
{
	counters_reset();
	meter_reset();
	PG_RETURN_VOID();
}

SQL_FUNCTION(specjit_reset_cache)
{
	PG_RETURN_INT64(cache_reset());
}

/*
 * Preloading moves the counters from static memory to shared memory, and changes nothing else.  The
 * allowance for compiling and the last failure that was logged are kept with them, since those too
 * should be the whole cluster's.
 */
#include "counters.h"

#include <time.h>

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"

#include "jit_plugin/spec/spec.h"
#include "tuning.h"

/* A failure with the same cause as the last is not logged again for this long. */
#define QUIET_SECONDS 600

typedef struct Counters
{
	pg_atomic_uint64 values[COUNTERS];
	pg_atomic_uint64 allowance;
	pg_atomic_uint64 last_cause; /* a hash */
	pg_atomic_uint64 last_report;
	pg_atomic_uint64 since;
	Declines declines;
} Counters;

static Counters own;
static Counters *counters = &own;
static shmem_request_hook_type next_request_hook;
static shmem_startup_hook_type next_startup_hook;

static void
clear(Counters *target)
{
	for (int i = 0; i < COUNTERS; i++)
		pg_atomic_init_u64(&target->values[i], 0);
	pg_atomic_init_u64(&target->allowance, MOST_ALLOWANCE);
	pg_atomic_init_u64(&target->last_cause, 0);
	pg_atomic_init_u64(&target->last_report, 0);
	pg_atomic_init_u64(&target->since, GetCurrentTimestamp());
	SpinLockInit(&target->declines.lock);
	target->declines.count = 0;
}

static void
request_memory(void)
{
	if (next_request_hook != NULL)
		next_request_hook();
	RequestAddinShmemSpace(sizeof(Counters));
}

static void
attach_memory(void)
{
	bool found;

	if (next_startup_hook != NULL)
		next_startup_hook();
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	counters = ShmemInitStruct("specjit counters", sizeof(Counters), &found);
	if (!found)
		clear(counters);
	LWLockRelease(AddinShmemInitLock);
}

void
counters_init(void)
{
	clear(&own);
	if (!process_shared_preload_libraries_in_progress)
		return;
	next_request_hook = shmem_request_hook;
	shmem_request_hook = request_memory;
	next_startup_hook = shmem_startup_hook;
	shmem_startup_hook = attach_memory;
}

bool
counters_are_shared(void)
{
	return counters != &own;
}

void
counter_add(Counter counter, int64 amount)
{
	if (amount != 0)
		pg_atomic_fetch_add_u64(&counters->values[counter], amount);
}

int64
counter_read(Counter counter)
{
	return (int64) pg_atomic_read_u64(&counters->values[counter]);
}

TimestampTz
counters_since(void)
{
	return (TimestampTz) pg_atomic_read_u64(&counters->since);
}

Declines *
counted_declines(void)
{
	return &counters->declines;
}

void
counters_reset(void)
{
	for (int i = 0; i < COUNTERS; i++)
		pg_atomic_write_u64(&counters->values[i], 0);
	declines_clear(&counters->declines);
	pg_atomic_write_u64(&counters->since, GetCurrentTimestamp());
}

int64
allowance_left(void)
{
	return (int64) pg_atomic_read_u64(&counters->allowance);
}

/* Several processes can pass either limit together, by no more than each adds. */
void
allowance_add(int64 microseconds)
{
	int64 left = allowance_left();

	microseconds = Max(Min(microseconds, MOST_ALLOWANCE - left), -MOST_ALLOWANCE - left);
	if (microseconds != 0)
		pg_atomic_fetch_add_u64(&counters->allowance, microseconds);
}

void
report_failure(const char *cause)
{
	uint64 hash = spec_hash(cause, strlen(cause)).low;
	uint64 now = time(NULL);

	if (pg_atomic_exchange_u64(&counters->last_cause, hash) == hash &&
		now - pg_atomic_read_u64(&counters->last_report) < QUIET_SECONDS)
		return;
	pg_atomic_write_u64(&counters->last_report, now);
	ereport(LOG_SERVER_ONLY,
			(errmsg("specjit: %s", cause), errhidestmt(true), errhidecontext(true)));
}

void
forget_reported_failure(void)
{
	pg_atomic_write_u64(&counters->last_cause, 0);
}

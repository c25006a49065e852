/* The state starts in static memory, and preloading moves it to shared memory. */
#include "shared.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"

#include "tuning.h"

static SharedState own;
SharedState *shared_state = &own;

static shmem_request_hook_type next_request_hook;
static shmem_startup_hook_type next_startup_hook;

static void
clear(SharedState *state)
{
	for (int i = 0; i < COUNTERS; i++)
		pg_atomic_init_u64(&state->counters[i], 0);
	pg_atomic_init_u64(&state->counted_since, GetCurrentTimestamp());
	SpinLockInit(&state->declines.lock);
	state->declines.count = 0;
	pg_atomic_init_u64(&state->allowance, MOST_ALLOWANCE);
	pg_atomic_init_u64(&state->last_cause, 0);
	pg_atomic_init_u64(&state->last_report, 0);
}

static void
request_memory(void)
{
	if (next_request_hook != NULL)
		next_request_hook();
	RequestAddinShmemSpace(sizeof(SharedState));
}

static void
attach_memory(void)
{
	bool found;

	if (next_startup_hook != NULL)
		next_startup_hook();
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	shared_state = ShmemInitStruct("specjit counters", sizeof(SharedState), &found);
	if (!found)
		clear(shared_state);
	LWLockRelease(AddinShmemInitLock);
}

void
shared_state_init(void)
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
state_is_shared(void)
{
	return shared_state != &own;
}

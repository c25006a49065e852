#include "cache.h"

#include <dlfcn.h>

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "disk.h"
#include "jit_plugin/base/clock.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/settings.h"
#include "jobs.h"

/* Beyond this many, loaded or not, the least recently used go.  A loaded one maps about 16 kB. */
#define MAX_KERNELS 256

/* Microseconds between looks at our own compile, and at the disk, which costs more. */
#define JOB_POLL_INTERVAL 500
#define DISK_POLL_INTERVAL 5000

static dlist_head kernels = DLIST_STATIC_INIT(kernels); /* most recently used first */
static int kernel_count;

static MemoryContext
cache_memory(void)
{
	static MemoryContext memory;

	if (memory == NULL)
		memory = AllocSetContextCreate(TopMemoryContext, "specjit kernels", ALLOCSET_SMALL_SIZES);
	return memory;
}

static void
drop(Kernel *kernel)
{
	dlist_delete(&kernel->recency);
	kernel_count--;
	if (kernel->handle != NULL)
	{
		dlclose(kernel->handle);
		counter_add(COUNT_UNLOADS, 1);
	}
	if (kernel->job != NULL)
		job_abandon(kernel->job);
	if (kernel->failure != NULL)
		pfree(kernel->failure);
	pfree(kernel);
}

static void
drop_down_to(int count)
{
	dlist_node *node = kernels.head.prev;

	while (kernel_count > count && node != &kernels.head)
	{
		Kernel *kernel = dlist_container(Kernel, recency, node);

		node = node->prev;
		if (kernel->pins == 0)
			drop(kernel);
	}
}

/* A list is enough: the kernel that is wanted is nearly always a recent one. */
static Kernel *
find(const char *name, const char *key)
{
	dlist_iter iter;

	dlist_foreach(iter, &kernels)
	{
		Kernel *kernel = dlist_container(Kernel, recency, iter.cur);

		if (memcmp(kernel->name, name, NAME_LENGTH) == 0 &&
			(key == NULL || strcmp(kernel->key, key) == 0))
			return kernel;
	}
	return NULL;
}

static Kernel *
add(const char *name, const char *key, SpecKind kind)
{
	size_t key_size = strlen(key) + 1;
	Kernel *kernel;

	drop_down_to(MAX_KERNELS - 1);
	kernel = MemoryContextAllocZero(cache_memory(), sizeof(Kernel) + key_size);
	kernel->key = memcpy(kernel + 1, key, key_size);
	kernel->kind = kind;
	memcpy(kernel->name, name, sizeof(kernel->name));
	/* dlopen knows files by name, and would answer with the other kernel's code. */
	if (find(name, NULL) != NULL)
	{
		kernel->failure = MemoryContextStrdup(cache_memory(), "another spec has the same hash");
		kernel->next_poll = PG_INT64_MAX;
	}
	dlist_push_head(&kernels, &kernel->recency);
	kernel_count++;
	return kernel;
}

Kernel *
kernel_pin(const SpecNode *spec)
{
	char *key = psprintf("%s%s", disk_key_prefix(), spec_print(palloc, spec));
	char name[NAME_LENGTH + 1];
	Kernel *kernel;

	disk_name(key, name);
	kernel = find(name, key);
	if (kernel == NULL)
		kernel = add(name, key, (SpecKind) spec_immediate(spec, IMM_KIND));
	pfree(key);
	dlist_move_head(&kernels, &kernel->recency);
	kernel->pins++;
	/* Another backend may have compiled it since the last execution looked. */
	if (kernel->failure == NULL && kernel->pins == 1)
		kernel->next_poll = 0;
	return kernel;
}

void
kernel_unpin(Kernel *kernel)
{
	kernel->pins--;
}

static void
give_up(Kernel *kernel, const char *cause, bool report)
{
	kernel->failure = MemoryContextStrdup(cache_memory(), cause);
	kernel->next_poll = clock_now() + RETRY_SECONDS * INT64CONST(1000000);
	if (!report)
		return;
	counter_add(COUNT_FAILURES, 1);
	report_failure(cause);
}

/* False while our compile is still running. */
static bool
finish_job(Kernel *kernel)
{
	StringInfo output;
	bool succeeded;
	bool first;

	if (!job_is_done(kernel->job, &succeeded, &output))
		return false;
	kernel->compiled_here = succeeded;
	if (!succeeded)
		give_up(kernel, output->data, disk_failure(kernel->name, &first) == NULL || first);
	job_abandon(kernel->job);
	kernel->job = NULL;
	return true;
}

static void
load(Kernel *kernel)
{
	size_t length;
	const char *kind = spec_word(IMM_KIND, kernel->kind, &length);
	char *cause = NULL;

	switch (disk_load(kernel->name, kernel->key, &kernel->handle, &cause))
	{
		case DISK_FOUND:
			kernel->function = dlsym(kernel->handle, psprintf("specjit_%.*s", (int) length, kind));
			if (kernel->function == NULL)
				give_up(kernel, "the compiler wrote an object with no kernel in it", true);
			counter_add(COUNT_DISK_LOADS, 1);
			break;
		case DISK_ABSENT:
			break;
		case DISK_DAMAGED:
			report_failure(cause);
			break;
		case DISK_FAULT:
			give_up(kernel, cause, true);
			break;
	}
}

static void
start_compile(Kernel *kernel)
{
	bool first;
	char *cause = disk_failure(kernel->name, &first);

	if (cause != NULL)
	{
		give_up(kernel, cause, first);
		return;
	}
	kernel->job = job_start(kernel->name, kernel->key, "shared", &cause);
	if (kernel->job != NULL)
		counter_add(COUNT_COMPILES, 1);
	else if (cause != NULL)
		give_up(kernel, cause, true);
}

static void
advance(Kernel *kernel, bool compile)
{
	if (kernel->job != NULL && !finish_job(kernel))
		return;
	if (kernel->failure == NULL)
		load(kernel);
	if (kernel->failure == NULL && kernel->function == NULL && compile)
		start_compile(kernel);
}

void
kernel_poll(Kernel *kernel, bool compile)
{
	MemoryContext scratch;
	MemoryContext caller;

	if (kernel->function != NULL || clock_now() < kernel->next_poll)
		return;
	if (kernel->failure != NULL)
		pfree(kernel->failure);
	kernel->failure = NULL;

	scratch = AllocSetContextCreate(CurrentMemoryContext, "specjit poll", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	advance(kernel, compile);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	if (kernel->failure == NULL)
		kernel->next_poll =
			clock_now() + (kernel->job != NULL ? JOB_POLL_INTERVAL : DISK_POLL_INTERVAL);
}

static void
pause_for_compiler(void)
{
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 1,
					 PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

void
kernel_await(Kernel *kernel)
{
	for (;;)
	{
		kernel_poll(kernel, true);
		if (kernel->function != NULL || kernel->failure != NULL ||
			(settings.max_compilers == 0 && kernel->job == NULL))
			return;
		pause_for_compiler();
	}
}

static StringInfo
await_output(Job *job, char **cause)
{
	StringInfo copy = makeStringInfo();
	StringInfo output;
	bool succeeded;

	while (!job_is_done(job, &succeeded, &output))
		pause_for_compiler();
	appendBinaryStringInfo(copy, output->data, output->len);
	*cause = succeeded ? NULL : copy->data;
	return succeeded ? copy : NULL;
}

StringInfo
kernel_render(const Kernel *kernel, const char *stage, char **cause)
{
	static int sequence;
	char name[NAME_LENGTH + 1];
	StringInfo volatile output = NULL;
	Job *job;

	disk_name(psprintf("%d %d", MyProcPid, sequence++), name);
	while ((job = job_start(name, kernel->key, stage, cause)) == NULL)
	{
		if (*cause == NULL && settings.max_compilers == 0)
			*cause = pstrdup("specjit.max_compilers is 0");
		if (*cause != NULL)
			return NULL;
		pause_for_compiler();
	}
	PG_TRY();
	{
		output = await_output(job, cause);
	}
	PG_FINALLY();
	{
		job_abandon(job);
	}
	PG_END_TRY();
	return output;
}

bool
kernel_is_loaded(const char *name)
{
	const Kernel *kernel = find(name, NULL);

	return kernel != NULL && kernel->function != NULL;
}

int64
cache_reset(void)
{
	drop_down_to(0);
	forget_reported_failure();
	return disk_clear();
}

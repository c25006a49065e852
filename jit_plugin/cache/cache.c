/*
 * A backend's kernels, found by their keys, and the steps by which each gets its code.
 *
 * Kernels with code and those without are kept on two shelves, each with a limit in bytes, so that
 * a flood of shapes that are never compiled unloads nothing.  The least recently used go first.  By
 * itself that rule would make a connection that goes round more kernels than fit load one for every
 * query, and never use it again.  So once there is no room, loads are rationed by the work that has
 * been interpreted for want of them.  Their cost is then a small share of the time, the kernels
 * that are loaded stay long enough to be used, and one that is much wanted soon gets its turn.
 */
#include "cache.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "disk.h"
#include "image.h"
#include "jit_plugin/base/allowance.h"
#include "jit_plugin/base/clock.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/failures.h"
#include "jit_plugin/base/settings.h"
#include "jit_plugin/base/tuning.h"
#include "jobs.h"

/* About a thousand kernels with code, and two thousand without.  Pinned ones may take more. */
#define LOADED_BYTES ((size_t) 16 * 1024 * 1024)
#define CODELESS_BYTES ((size_t) 2 * 1024 * 1024)

/* This is some two milliseconds of interpreting, beside which one load and unload is small. */
#define SWAP_WORK 25000

/* Microseconds between looks at our own compile, and at the disk, which costs more. */
#define JOB_POLL_INTERVAL 500
#define DISK_POLL_INTERVAL 5000

/* An entry may be evicted or damaged between its compile and its load, but not every time. */
#define MOST_WASTED_COMPILES 3

typedef struct Shelf
{
	dlist_head kernels; /* those that are not pinned, most recently used first */
	size_t bytes;		/* of pinned ones too */
	size_t limit;
} Shelf;

static Shelf loaded = {DLIST_STATIC_INIT(loaded.kernels), 0, LOADED_BYTES};
static Shelf codeless = {DLIST_STATIC_INIT(codeless.kernels), 0, CODELESS_BYTES};

/* Whether the last load took another kernel's room, and the work interpreted since then. */
static bool loaded_is_full;
static int64 swap_credit;

typedef struct Slot
{
	const char *key; /* the kernel's own */
	Kernel *kernel;
	uint32 hash;
	char status;
} Slot;

static uint32
hash_key(const char *key)
{
	return (uint32) spec_hash(key, strlen(key)).low;
}

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE const char *
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_key(key)
#define SH_EQUAL(table, a, b) (strcmp(a, b) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) (slot)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static MemoryContext
cache_memory(void)
{
	static MemoryContext memory;

	if (memory == NULL)
		memory = AllocSetContextCreate(TopMemoryContext, "specjit kernels", ALLOCSET_SMALL_SIZES);
	return memory;
}

static slots_hash *
table(void)
{
	static slots_hash *slots;

	if (slots == NULL)
		slots = slots_create(cache_memory(), 16, NULL);
	return slots;
}

static Shelf *
shelf_of(const Kernel *kernel)
{
	return kernel->image != NULL ? &loaded : &codeless;
}

static size_t
bytes_of(Kernel *kernel)
{
	return GetMemoryChunkSpace(kernel) + (kernel->image != NULL ? kernel->image->bytes : 0);
}

static void
drop(Kernel *kernel)
{
	Assert(kernel->pins == 0);
	dlist_delete(&kernel->recency);
	shelf_of(kernel)->bytes -= bytes_of(kernel);
	slots_delete(table(), kernel->key);
	if (kernel->image != NULL)
	{
		image_unload(kernel->image);
		counter_add(COUNT_UNLOADS, 1);
	}
	if (kernel->job != NULL)
		job_abandon(kernel->job);
	if (kernel->failure != NULL)
		pfree(kernel->failure);
	pfree(kernel);
}

static void
trim(Shelf *shelf, size_t bytes)
{
	while (shelf->bytes > bytes && !dlist_is_empty(&shelf->kernels))
		drop(dlist_tail_element(Kernel, recency, &shelf->kernels));
}

/* The new kernel is on no list, as befits one that is about to be pinned. */
static Kernel *
add(const char *key, uint32 hash, SpecKind kind)
{
	size_t key_size = strlen(key) + 1;
	Kernel *kernel = MemoryContextAllocZero(cache_memory(), sizeof(Kernel) + key_size);
	bool found;

	kernel->key = memcpy(kernel + 1, key, key_size);
	kernel->kind = kind;
	disk_name(key, kernel->name);
	slots_insert_hash(table(), kernel->key, hash, &found)->kernel = kernel;
	Assert(!found);
	codeless.bytes += bytes_of(kernel);
	return kernel;
}

Kernel *
kernel_pin(const SpecNode *spec)
{
	char *text = spec_print(palloc, spec);
	char *key = psprintf("%s%s", disk_key_prefix(), text);
	uint32 hash = hash_key(key);
	const Slot *slot = slots_lookup_hash(table(), key, hash);
	Kernel *kernel =
		slot != NULL ? slot->kernel : add(key, hash, (SpecKind) spec_immediate(spec, IMM_KIND));

	if (slot != NULL && kernel->pins == 0)
		dlist_delete(&kernel->recency);
	kernel->pins++;
	/* Another backend may have compiled it since the last execution looked. */
	if (kernel->failure == NULL && kernel->pins == 1)
		kernel->next_poll = 0;
	pfree(key);
	pfree(text);
	return kernel;
}

void
kernel_unpin(Kernel *kernel)
{
	Shelf *shelf = shelf_of(kernel);

	Assert(kernel->pins > 0);
	if (--kernel->pins > 0)
		return;
	if (kernel->old_image != NULL)
		image_unload(kernel->old_image);
	kernel->old_image = NULL;
	dlist_push_head(&shelf->kernels, &kernel->recency);
	trim(shelf, shelf->limit);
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
	char *cause;
	bool first;

	if (!job_is_done(kernel->job, &cause))
		return false;
	job_abandon(kernel->job);
	kernel->job = NULL;
	kernel->compiled_here = cause == NULL;
	if (cause != NULL)
		give_up(kernel, cause, disk_failure(kernel->name, &first) == NULL || first);
	return true;
}

static void
install_code(Kernel *kernel, const DiskEntry *entry)
{
	size_t length;
	const char *kind = spec_word(IMM_KIND, kernel->kind, &length);
	char *symbol = psprintf("specjit_%.*s", (int) length, kind);
	char *cause;
	Image *image =
		image_load(cache_memory(), entry->object, entry->object_size, symbol, kernel->name, &cause);

	if (image == NULL)
	{
		give_up(kernel, cause, true);
		return;
	}
	Assert(kernel->pins > 0);
	shelf_of(kernel)->bytes -= bytes_of(kernel);
	kernel->old_image = kernel->image;
	kernel->image = image;
	kernel->is_quick = entry->is_quick;
	kernel->file = entry->status.st_ino;
	kernel->file_size = entry->status.st_size;
	kernel->made_at =
		time_t_to_timestamptz(entry->status.st_mtim.tv_sec) + entry->status.st_mtim.tv_nsec / 1000;
	kernel->function = image->function;
	loaded.bytes += bytes_of(kernel);
	loaded_is_full = loaded.bytes > loaded.limit;
	swap_credit = 0;
	trim(&loaded, loaded.limit);
	counter_add(COUNT_DISK_LOADS, 1);
}

static void
load(Kernel *kernel)
{
	DiskEntry entry;
	char *cause = NULL;

	if (kernel->function != NULL && disk_still_has(kernel->name, kernel->file, kernel->file_size))
		return;
	switch (disk_fetch(kernel->name, kernel->key, &entry, &cause))
	{
		case DISK_FOUND:
			if (kernel->function == NULL || !entry.is_quick)
				install_code(kernel, &entry);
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

int64
kernel_compile_cost(const Kernel *kernel, Effort effort)
{
	return COMPILE_MICROSECONDS +
		   (int64) strlen(kernel->key) * (effort == EFFORT_FULL ? OPTIMISING_MICROSECONDS_PER_BYTE
																: QUICK_MICROSECONDS_PER_BYTE);
}

static void
start_compile(Kernel *kernel, Effort effort)
{
	bool first;
	char *cause = disk_failure(kernel->name, &first);

	if (cause != NULL)
	{
		give_up(kernel, cause, first);
		return;
	}
	kernel->job =
		job_start(kernel->name, kernel->key, effort == EFFORT_QUICK ? STAGE_QUICK : STAGE_OPTIMISED,
				  kernel->function != NULL, -1, &cause);
	if (kernel->job != NULL)
	{
		counter_add(COUNT_COMPILES, 1);
		if (settings.mode != MODE_EAGER)
			allowance_add(-kernel_compile_cost(kernel, effort));
	}
	else if (cause != NULL)
		give_up(kernel, cause, true);
}

static void
advance(Kernel *kernel, Effort effort)
{
	bool had_job = kernel->job != NULL;
	KernelFunction before = kernel->function;

	if (had_job && !finish_job(kernel))
		return;
	if (kernel->failure == NULL)
		load(kernel);
	if (kernel->failure != NULL || kernel_has(kernel, effort))
		return;
	if (had_job && kernel->function == before &&
		++kernel->wasted_compiles % MOST_WASTED_COMPILES == 0)
		give_up(kernel, "kernels do not stay in the cache long enough to be loaded", true);
	else if (effort != EFFORT_NONE)
		start_compile(kernel, effort);
}

static bool
may_load(Kernel *kernel)
{
	swap_credit += kernel->work - kernel->credited_work;
	kernel->credited_work = kernel->work;
	return !loaded_is_full || swap_credit >= SWAP_WORK;
}

void
kernel_poll(Kernel *kernel, Effort effort)
{
	MemoryContext scratch;
	MemoryContext caller;

	if (kernel_has(kernel, EFFORT_FULL) || !(may_load(kernel) || effort != EFFORT_NONE) ||
		clock_now() < kernel->next_poll)
		return;
	if (kernel->failure != NULL)
		pfree(kernel->failure);
	kernel->failure = NULL;

	scratch = AllocSetContextCreate(CurrentMemoryContext, "specjit poll", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	advance(kernel, effort);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	if (kernel->failure == NULL)
		kernel->next_poll =
			clock_now() + (kernel->job != NULL ? JOB_POLL_INTERVAL : DISK_POLL_INTERVAL);
}

/*
 * A supervisor ends its compile on time, but it may itself be stopped, and so may a backend that is
 * starting one.  A wait allows for one compile of another's and then one of our own.
 */
static int64
wait_deadline(void)
{
	return clock_now() + 2 * (settings.compile_timeout * INT64CONST(1000) + USECS_PER_SEC);
}

/* Returns why the wait must end, or NULL. */
static char *
pause_for_compiler(int64 deadline)
{
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 1,
					 PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
	return clock_now() > deadline ? pstrdup("gave up waiting for a compiler") : NULL;
}

void
kernel_await(Kernel *kernel, Effort effort)
{
	int64 deadline = wait_deadline();
	char *cause = NULL;

	for (;;)
	{
		kernel_poll(kernel, effort);
		if (kernel_has(kernel, effort) || kernel->failure != NULL ||
			(settings.max_compilers == 0 && kernel->job == NULL))
			return;
		if (cause != NULL)
			break;
		cause = pause_for_compiler(deadline);
	}
	give_up(kernel, cause, true);
}

/* Returns a cause, or NULL. */
static char *
compile_to_file(const Kernel *kernel, const char *stage, int file, Job *volatile *job)
{
	static int sequence;
	int64 deadline = wait_deadline();
	char name[NAME_LENGTH + 1];
	char *cause;

	disk_name(psprintf("%d %d", MyProcPid, sequence++), name);
	while ((*job = job_start(name, kernel->key, stage, false, file, &cause)) == NULL)
	{
		if (cause == NULL && settings.max_compilers == 0)
			cause = pstrdup("specjit.max_compilers is 0");
		if (cause != NULL || (cause = pause_for_compiler(deadline)) != NULL)
			return cause;
	}
	while (!job_is_done(*job, &cause) && (cause = pause_for_compiler(deadline)) == NULL)
		;
	return cause;
}

static StringInfo
read_output(int file, char **cause)
{
	StringInfo output = makeStringInfo();
	char buffer[8192];
	ssize_t length;

	while ((length = pread(file, buffer, sizeof(buffer), output->len)) > 0)
		appendBinaryStringInfo(output, buffer, (int) length);
	if (length == 0)
		return output;
	*cause = psprintf("could not read the compiler's output: %m");
	return NULL;
}

StringInfo
kernel_render(const Kernel *kernel, const char *stage, char **cause)
{
	int file = memfd_create("specjit", MFD_CLOEXEC);
	StringInfo volatile output = NULL;
	Job *volatile job = NULL;

	if (file < 0)
	{
		*cause = psprintf("could not create a file for the compiler's output: %m");
		return NULL;
	}
	PG_TRY();
	{
		*cause = compile_to_file(kernel, stage, file, &job);
		if (*cause == NULL)
			output = read_output(file, cause);
	}
	PG_FINALLY();
	{
		if (job != NULL)
			job_abandon(job);
		close(file);
	}
	PG_END_TRY();
	return output;
}

bool
kernel_is_loaded(const char *key)
{
	const Slot *slot = slots_lookup(table(), key);

	return slot != NULL && slot->kernel->function != NULL;
}

int64
cache_reset(void)
{
	trim(&loaded, 0);
	trim(&codeless, 0);
	loaded_is_full = false;
	forget_reported_failure();
	return disk_clear();
}

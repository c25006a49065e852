/*
 * This backend's kernels.  A Kernel stands for one spec from the first time that it is lowered, and
 * gains its code when that is found on disk or compiled.  Code that was compiled quickly gives way
 * to optimised code in the same manner.  It is neither freed nor unloaded while it
 * is pinned.  A failure to compile or load is logged and recorded here, and is never an error.
 */
#ifndef SPECJIT_CACHE_H
#define SPECJIT_CACHE_H

#include "postgres.h"

#include "datatype/timestamp.h"
#include "lib/ilist.h"
#include "lib/stringinfo.h"

#include "format.h"
#include "ir_templates/frame.h"

typedef struct Kernel
{
	char name[NAME_LENGTH + 1];
	char *key;
	KernelFunction function; /* NULL until it is loaded */
	bool is_quick;			 /* that function is not optimised */
	ino_t file;				 /* that its code was read from */
	off_t file_size;
	TimestampTz made_at; /* about when it was compiled */
	char *failure;		 /* why it is not being compiled, or NULL */
	bool compiled_here;	 /* this backend started the compile that made it */
	int64 work;			 /* rows that would have used it, over all executions */

	/* Private to the cache. */
	dlist_node recency;
	SpecKind kind;
	int pins;
	struct Image *image;
	struct Image *old_image; /* that a site may still be running */
	struct Job *job;
	int64 next_poll;
	int64 credited_work;
	int wasted_compiles;
} Kernel;

extern Kernel *kernel_pin(const SpecNode *spec);
extern void kernel_unpin(Kernel *kernel);

typedef enum Effort
{
	EFFORT_NONE, /* only what is on disk will do */
	EFFORT_QUICK,
	EFFORT_FULL
} Effort;

/*
 * Loads code that is better than the kernel has, if it is on disk, and otherwise may start a
 * compile. Cheap to call often.  In a backend that is full of code, a kernel that is not worth
 * compiling may have to wait to be loaded.
 */
extern void kernel_poll(Kernel *kernel, Effort effort);

/* Compiles, and waits for such code or a failure: interruptibly, and for a limited time. */
extern void kernel_await(Kernel *kernel, Effort effort);

/* An estimate, in microseconds of a processor. */
extern int64 kernel_compile_cost(const Kernel *kernel, Effort effort);

static inline bool
kernel_has(const Kernel *kernel, Effort effort)
{
	return kernel->function != NULL && !(kernel->is_quick && effort == EFFORT_FULL);
}

/* Runs the compiler for one of its --emit stages, and waits likewise.  NULL sets *cause. */
extern StringInfo kernel_render(const Kernel *kernel, const char *stage, char **cause);

extern bool kernel_is_loaded(const char *key);

/*
 * Empties the cache on disk and drops this backend's unpinned kernels.  Counts the files' kernels.
 */
extern int64 cache_reset(void);

#endif

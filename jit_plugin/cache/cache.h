/*
 * This backend's kernels.  A Kernel stands for one spec from the first time that it is lowered, and
 * gains its code when that is found on disk or compiled.  It is neither freed nor unloaded while it
 * is pinned.  A failure to compile or load is logged and recorded here, and is never an error.
 */
#ifndef SPECJIT_CACHE_H
#define SPECJIT_CACHE_H

#include "postgres.h"

#include "lib/ilist.h"
#include "lib/stringinfo.h"

#include "format.h"
#include "ir_templates/frame.h"

typedef struct Kernel
{
	char name[NAME_LENGTH + 1];
	char *key;
	KernelFunction function; /* NULL until it is loaded */
	char *failure;			 /* why it is not being compiled, or NULL */
	bool compiled_here;		 /* this backend started the compile that made it */
	int64 work;				 /* rows that would have used it, over all executions */

	/* Private to the cache. */
	dlist_node recency;
	SpecKind kind;
	int pins;
	struct Image *image;
	struct Job *job;
	int64 next_poll;
	int64 credited_work;
	int wasted_compiles;
} Kernel;

extern Kernel *kernel_pin(const SpecNode *spec);
extern void kernel_unpin(Kernel *kernel);

/*
 * Loads the code if it is on disk, and otherwise may start a compile.  Cheap to call often.  In a
 * backend that is full of code, a kernel that is not worth compiling may have to wait to be loaded.
 */
extern void kernel_poll(Kernel *kernel, bool compile);

/* Compiles, and waits for code or a failure: interruptibly, and for a limited time. */
extern void kernel_await(Kernel *kernel);

/* Runs the compiler for one of its --emit stages, and waits likewise.  NULL sets *cause. */
extern StringInfo kernel_render(const Kernel *kernel, const char *stage, char **cause);

extern bool kernel_is_loaded(const char *key);

/*
 * Empties the cache on disk and drops this backend's unpinned kernels.  Counts the files' kernels.
 */
extern int64 cache_reset(void);

#endif

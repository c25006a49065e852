/* A kernel's code, in memory that belongs to this backend alone. */
#ifndef SPECJIT_IMAGE_H
#define SPECJIT_IMAGE_H

#include "postgres.h"

#include "debugger.h"
#include "ir_templates/frame.h"

typedef struct Image
{
	KernelFunction function;
	size_t bytes; /* of memory that it takes */

	/* Private to image.c. */
	char *base;
	size_t span;
	DebuggerEntry debugger;
	char object[FLEXIBLE_ARRAY_MEMBER] pg_attribute_aligned(MAXIMUM_ALIGNOF);
} Image;

/*
 * Loads a shared object that specjit-compile wrote, and finds its kernel by "symbol".  "name" is
 * for profilers.  Raises no error for a bad object: NULL sets *cause, in the current context.
 */
extern Image *image_load(MemoryContext memory, const char *object, size_t size, const char *symbol,
						 const char *name, char **cause);

/* No call of its function may be in progress. */
extern void image_unload(Image *image);

#endif

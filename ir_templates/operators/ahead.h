/*
 * Looking ahead.  Before it starts on a page, a kernel can hash the keys of all its rows, so that
 * the cache misses of a large table overlap.  Nothing that is read this way decides an answer.
 */
#ifndef SPECJIT_AHEAD_H
#define SPECJIT_AHEAD_H

#include "ir_templates/template.h"

#include "access/htup_details.h"

/* The first member of the state of a part that looks ahead. */
typedef struct Ahead
{
	bool wanted; /* for the next run of the kernel */
	void (*prefetch)(const struct Ahead *ahead, uint32 *hashes, int count);
} Ahead;

#endif

/*
 * The counters behind specjit.stats: the cluster's if the library is preloaded, else this
 * backend's.
 */
#ifndef SPECJIT_COUNTERS_H
#define SPECJIT_COUNTERS_H

#include "postgres.h"

#include "datatype/timestamp.h"

#include "declines.h"

/* In the order of the view's columns. */
typedef enum Counter
{
	COUNT_LOWERED,
	COUNT_DECLINED,
	COUNT_MEMORY_HITS,
	COUNT_DISK_LOADS,
	COUNT_COMPILES,
	COUNT_FAILURES,
	COUNT_UNLOADS,
	COUNT_RETIRED,
	COUNT_ROWS,
	COUNT_HANDED_BACK,
	COUNTERS
} Counter;

extern void counter_add(Counter counter, int64 amount);
extern int64 counter_read(Counter counter);
extern Declines *counted_declines(void);
extern TimestampTz counters_since(void);
extern void counters_reset(void);

#endif

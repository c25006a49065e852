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

extern void counters_init(void);
extern bool counters_are_shared(void);
extern void counter_add(Counter counter, int64 amount);
extern int64 counter_read(Counter counter);
extern Declines *counted_declines(void);
extern TimestampTz counters_since(void);
extern void counters_reset(void);

/* The microseconds that may yet be spent on compiling what no running query will repay. */
extern int64 allowance_left(void);
extern void allowance_add(int64 microseconds);

/* Logs why a query goes without a kernel, unless the same cause was the last one logged, lately. */
extern void report_failure(const char *cause);

/* Lets the next failure be logged, whatever the last was. */
extern void forget_reported_failure(void);

#endif

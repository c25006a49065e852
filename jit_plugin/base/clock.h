/* A monotonic clock, for the library and the supervisor. */
#ifndef SPECJIT_CLOCK_H
#define SPECJIT_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Nanoseconds since some fixed moment. */
static inline int64_t
clock_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t) now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Likewise, in microseconds. */
static inline int64_t
clock_now(void)
{
	return clock_nanoseconds() / 1000;
}

#endif

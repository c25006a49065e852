/*
 * The counts that only a compile's supervisor knows.  It may outlive the backend that started it,
 * and cannot map the server's shared memory, so it is given a file in memory to add them to.  If
 * the library is preloaded, that is the cluster's.  Otherwise it is the job's own, and the backend
 * adds up those of its jobs.
 */
#ifndef SPECJIT_METER_H
#define SPECJIT_METER_H

#include "postgres.h"

#include "format.h"

extern void meter_init(void);

/* The cluster's file, which the caller does not close; or -1 if there is none. */
extern int meter_file(void);

extern void meter_add(const Meter *job);
extern Meter meter_read(void);
extern void meter_reset(void);

#endif

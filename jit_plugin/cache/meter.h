/*
 * The counts that only a compile's supervisor knows.  It may outlive the backend that started it,
 * and cannot map the server's shared memory, so it is given a small file in memory to add them to.
 * That is the cluster's if the library is preloaded, and otherwise this backend's.
 */
#ifndef SPECJIT_METER_H
#define SPECJIT_METER_H

#include "postgres.h"

#include "format.h"

extern void meter_init(void);

/* The descriptor to give a supervisor, which the caller does not close.  Or -1, with errno set. */
extern int meter_file(void);

extern Meter meter_read(void);
extern void meter_reset(void);

#endif

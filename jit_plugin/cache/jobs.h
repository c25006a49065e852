/*
 * Compiles that this backend has started.  Each is a specjit-supervise process.  A job holds no
 * descriptor, and nothing here raises an error for want of one.
 */
#ifndef SPECJIT_JOBS_H
#define SPECJIT_JOBS_H

#include "postgres.h"

typedef struct Job Job;

/*
 * Starts a compile of a stage.  Those of format.h go to the cache, with -1 for "output", and any
 * other to that descriptor.  Unless it "replaces" an entry, it does not start if there is one.
 * Returns NULL with *cause set if it cannot, and with *cause NULL if it should be asked again
 * later: this name is being compiled, or the cluster is at its cap.
 */
extern Job *job_start(const char *name, const char *key, const char *stage, bool replaces,
					  int output, char **cause);

/* Never waits.  Once true, *cause is NULL or why it failed, in the current memory context. */
extern bool job_is_done(Job *job, char **cause);

/* The owner is no longer interested.  A compile that is still running goes on. */
extern void job_abandon(Job *job);

/* Releases what the jobs that have ended still hold.  Costs nothing if there is none. */
extern void jobs_reap(void);

#endif

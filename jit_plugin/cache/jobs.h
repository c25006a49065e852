/* Compiles that this backend has started.  Each is a specjit-supervise process. */
#ifndef SPECJIT_JOBS_H
#define SPECJIT_JOBS_H

#include "postgres.h"

#include "lib/stringinfo.h"

typedef struct Job Job;

/*
 * Starts a compile of a stage.  Returns NULL with *cause set if it cannot, and with *cause NULL if
 * it should be asked again later: this name is being compiled, or the cluster is at its cap.
 */
extern Job *job_start(const char *name, const char *key, const char *stage, char **cause);

/* Never waits.  Once true, *output is the stage's text, or the cause of a failure. */
extern bool job_is_done(Job *job, bool *succeeded, StringInfo *output);

/* The owner is no longer interested.  A compile that is still running goes on. */
extern void job_abandon(Job *job);

/* Collects the processes that have ended.  Costs nothing if none is running. */
extern void jobs_reap(void);

#endif

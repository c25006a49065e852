/*
 * Getting the findings of a parallel query's workers to its leader.  The server has no room for
 * them in the query's shared memory, but it does give each worker the leader's JIT flags.  So the
 * leader makes a file in memory and puts its number in the flags' spare bits, and each worker
 * appends to that file through /proc.
 */
#ifndef SPECJIT_WORKERS_H
#define SPECJIT_WORKERS_H

#include "findings.h"

/* The server's own flags are below this bit. */
#define WORKERS_FILE_SHIFT 8

static inline bool
workers_are_asked(const EState *estate)
{
	return estate->es_jit_flags >> WORKERS_FILE_SHIFT != 0;
}

/* For an inspected execution that has yet to run.  Does nothing unless it may have workers. */
extern void workers_ask(Execution *execution);

/* In a worker that was asked, when its plan has run. */
extern void workers_answer(const EState *estate);

/* Adds the findings of an execution that has run, and those of its workers. */
extern void findings_gather(Findings *findings, const Execution *execution, const char *statement);

#endif

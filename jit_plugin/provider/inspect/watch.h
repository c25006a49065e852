/*
 * Running a statement on behalf of specjit.explain() or specjit.ir(), and showing them every plan
 * that it runs: its own, and those of the functions and triggers that it calls.  The statement is
 * planned and run as the caller, like any other, so privileges and row security apply.
 */
#ifndef SPECJIT_WATCH_H
#define SPECJIT_WATCH_H

#include "jit_plugin/sites/execution.h"

typedef struct Watcher Watcher;

struct Watcher
{
	bool runs; /* otherwise the statement's plan is only started */

	/*
	 * Called as each plan ends.  "reason" says why nothing in it was compiled, or is NULL.
	 * "statement" is the text of a nested one, or NULL.  It runs in memory that is soon freed.
	 */
	void (*see)(Watcher *watcher, Execution *execution, const char *reason, const char *statement);

	const char *text;	/* of the statement itself */
	const char *reason; /* why a COPY was the server's */
};

/* NULL unless a statement is being watched. */
extern Watcher *watcher;

/*
 * The statement is the SQL function's first argument.  Its variadic arguments, from "first_value"
 * on, are the values of the parameters.
 */
extern void watch_statement(Watcher *self, FunctionCallInfo fcinfo, int first_value);

/* What an execution that begins now is for. */
static inline Intent
watch_intent(void)
{
	return watcher != NULL && watcher->runs ? TO_INSPECT : TO_RUN;
}

/* Shows the watcher, if there is one, an execution that the server's executor does not end. */
extern void watch_show(Execution *execution, const char *text);

#endif

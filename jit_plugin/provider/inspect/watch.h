/*
 * Running a statement on behalf of specjit.explain() or specjit.ir(), and showing them every plan
 * that it runs: its own, and those of the functions and triggers that it calls.  The statement is
 * planned and run as the caller, like any other, so privileges and row security apply.  What runs
 * as a role whose privileges the caller lacks is not shown, as its text may hold what that role has
 * read.
 */
#ifndef SPECJIT_WATCH_H
#define SPECJIT_WATCH_H

#include "jit_plugin/sites/execution.h"

typedef struct Watcher Watcher;

struct Watcher
{
	bool runs; /* otherwise the statement's plan is only started */

	/*
	 * Called as each plan ends, in memory that is soon freed.  "statement" is the text of a nested
	 * one, or NULL.  The second is for a plan that was left to the server, and only if "runs".
	 */
	void (*see)(Watcher *watcher, Execution *execution, const char *statement);
	void (*see_obstacle)(Watcher *watcher, const PlanState *top, const char *reason,
						 const char *statement);

	const char *text;	/* of the statement itself */
	const char *reason; /* why a COPY was the server's */
	bool hid_some;		/* that ran as another role */

	Oid role;
	MemoryContext memory;
	List *started; /* the QueryDescs to show; only compared, as an error may have freed them */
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

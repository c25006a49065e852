/* Running a COPY TO, of a table or of a query, in place of the server. */
#ifndef SPECJIT_COPY_RUN_H
#define SPECJIT_COPY_RUN_H

#include "jit_plugin/sites/execution.h"

/*
 * Runs the command, sets its count of rows and returns NULL.  Or returns why the server must run
 * it, having sent and written nothing.  The statement is not changed.  The caller has checked the
 * destination, and that the options name only columns that are copied.  Unless it "runs", its
 * plan is only started, for a watcher to see.
 */
extern const char *copy_run(PlannedStmt *plan, const char *text, QueryEnvironment *environment,
							bool runs, uint64 *rows);

/* The sink for the query's output, if it is the query of a COPY that we are running. */
extern struct Part *copy_sink(Execution *execution, const QueryDesc *query);

#endif

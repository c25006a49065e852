/* The statements that can be inspected: reading one with its parameters, and running it. */
#ifndef SPECJIT_STATEMENTS_H
#define SPECJIT_STATEMENTS_H

#include "ir_templates/server/executor.h"

typedef struct Statement
{
	const char *text;
	List *queries; /* what the rules make of it */
	ParamListInfo parameters;
} Statement;

/* The parameters are planned for, as they are in a statement that a driver sends once. */
extern Statement statement_read(FunctionCallInfo fcinfo, int first_value, bool runs);

/* The text that its plan will carry.  For an EXECUTE, that is the PREPARE's. */
extern const char *statement_planned_text(const Statement *statement);

/*
 * Runs it and discards its rows, or else only starts and ends its plan.  A snapshot must be active.
 * Returns why a COPY is the server's, or NULL.
 */
extern const char *statement_run(const Statement *statement, bool runs);

#endif

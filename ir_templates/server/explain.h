/*
 * Adding an option to EXPLAIN, which the server allows from 18 on.  Before that the callbacks are
 * never called.
 */
#ifndef SPECJIT_SERVER_EXPLAIN_H
#define SPECJIT_SERVER_EXPLAIN_H

#include "postgres.h"

#include "commands/explain.h"

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

typedef struct ExplainOption
{
	const char *name;
	const bool *is_default; /* for EXPLAIN ANALYZE and auto_explain, if the option is not given */
	void (*on_request)(void);
	void (*print_node)(PlanState *node, ExplainState *state);
} ExplainOption;

/* The option is a Boolean, and needs ANALYZE.  There can be only one. */
extern void explain_add_option(const ExplainOption *option);

#endif

/* Whether the provider is to act. */
#ifndef SPECJIT_PROVIDER_H
#define SPECJIT_PROVIDER_H

#include "ir_templates/server/executor.h"

/*
 * Is specjit this server's provider, and is JIT on?  Makes sure that the server has our callbacks.
 */
extern bool provider_is_active(void);

/* Why no statement is compiled; why nothing in this plan is.  Or NULL. */
extern const char *provider_obstacle(void);
extern const char *plan_obstacle(const PlannedStmt *plan);

/* Do a plan's JIT flags ask for compiled expressions? */
static inline bool
flags_ask_for_jit(int flags)
{
	return (flags & (PGJIT_PERFORM | PGJIT_EXPR)) == (PGJIT_PERFORM | PGJIT_EXPR);
}

#endif

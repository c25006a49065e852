/* Putting the drivers into a plan that has been started but has not yet run. */
#ifndef SPECJIT_ATTACH_H
#define SPECJIT_ATTACH_H

#include "jit_plugin/drivers/execution.h"

/* Is specjit this server's provider, and is JIT on?  Makes sure that the server has our callbacks.
 */
extern bool provider_is_active(void);

/* Do a plan's JIT flags ask for compiled expressions? */
static inline bool
flags_ask_for_jit(int flags)
{
	return (flags & (PGJIT_PERFORM | PGJIT_EXPR)) == (PGJIT_PERFORM | PGJIT_EXPR);
}

extern Execution *attach(QueryDesc *query, bool inspecting);

#endif

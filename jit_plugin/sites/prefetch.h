/*
 * A bitmap scan visits heap rows in an order that is known in advance, but that the processor
 * cannot guess.  Nothing here is compiled, and nothing that it reads decides an answer.
 */
#ifndef SPECJIT_PREFETCH_H
#define SPECJIT_PREFETCH_H

#include "execution.h"

/* Does nothing for other nodes.  Call after hooking the node's expressions. */
extern void prefetch_attach(Execution *execution, PlanState *node);

#endif

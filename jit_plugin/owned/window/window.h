/*
 * The WindowAgg node, run by the library from its first row.
 *
 * It asks its child for rows, and evaluates arguments, at the same points as the server does, so a
 * LIMIT reads no further and errors come in the same order.  What it saves is the copying of a row
 * each time that it is read, and the numeric aggregates' arithmetic.
 */
#ifndef SPECJIT_WINDOW_WINDOW_H
#define SPECJIT_WINDOW_WINDOW_H

#include "jit_plugin/sites/execution.h"

/* Does nothing for other nodes. */
extern void window_attach(Execution *execution, PlanState *node);

#endif

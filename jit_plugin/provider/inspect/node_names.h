/* Plan nodes, as EXPLAIN names them. */
#ifndef SPECJIT_NODE_NAMES_H
#define SPECJIT_NODE_NAMES_H

#include "postgres.h"

#include "nodes/execnodes.h"

extern const char *node_name(const PlanState *node);

#endif

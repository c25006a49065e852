/* Hooking a plan that has been started but has not yet run. */
#ifndef SPECJIT_ATTACH_H
#define SPECJIT_ATTACH_H

#include "jit_plugin/sites/execution.h"

extern Execution *attach(QueryDesc *query, Intent intent);

#endif

/* A hashed subplan's table, as the source of an IN list and as shared by a second SubPlanState. */
#ifndef SPECJIT_RUNTIME_SUBPLANS_H
#define SPECJIT_RUNTIME_SUBPLANS_H

#include "ir_templates/operators/list.h"

/* specjit_list_search, for a list that has a subplan. */
extern bool subplan_list_search(InList *list, Datum value);

#endif

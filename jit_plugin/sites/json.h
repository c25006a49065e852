/* The library's builders of JSON, in place of the server's. */
#ifndef SPECJIT_SITES_JSON_H
#define SPECJIT_SITES_JSON_H

#include "site.h"

/* Call before the node has run. */
extern void json_attach(Execution *execution, PlanState *node);

#endif

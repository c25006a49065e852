/*
 * Statements that fetch a row or two, and are run again and again from a cached plan.  Lowering
 * would cost more than such a run, so each of its index searches is lowered once, and kept with its
 * kernel for as long as the plan's memory lasts.  A run then only hooks those scans.
 */
#ifndef SPECJIT_LOOKUPS_H
#define SPECJIT_LOOKUPS_H

#include "ir_templates/server/executor.h"

/* For a run that is too small to be given sites of its own. */
extern void lookups_attach(QueryDesc *query);

#endif

/*
 * The search with which a B-tree scan starts.  The kernel finds the first leaf and fills in the
 * scan's position, and the server's code can then carry on as if it had done that itself.
 */
#ifndef SPECJIT_SEARCH_H
#define SPECJIT_SEARCH_H

#include "jit_plugin/sites/site.h"

#include "access/genam.h"

typedef struct SearchSite SearchSite;

extern const SiteType search_site;

/* "setters" are the nodes above that may set the parameters of the scan's keys. */
extern SearchSite *search_create(Execution *execution, PlanState *node, List *setters);

/* For a forward fetch from a scan that has no position.  If it is left so, the server searches. */
extern void search_position(SearchSite *self, IndexScanDesc scan);

/* With a kernel and a search that outlast the execution, and that their keeper looks after. */
extern SearchSite *search_create_kept(Execution *execution, PlanState *node,
									  KernelFunction function, struct Search *search);

#endif

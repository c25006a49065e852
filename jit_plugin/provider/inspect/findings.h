/*
 * What became of each site and each part of a pipeline, as plain data that outlives its plan.  The
 * findings of parallel workers, and of repeated runs of one statement, are added together here.
 */
#ifndef SPECJIT_FINDINGS_H
#define SPECJIT_FINDINGS_H

#include "jit_plugin/sites/site.h"

typedef enum FindingText
{
	FINDING_OWNER, /* names its site or pipeline alike in each process that runs the plan */
	FINDING_NODE,
	FINDING_SITE,
	FINDING_PART,
	FINDING_KERNEL,
	FINDING_SOURCE,
	FINDING_REASON,
	FINDING_CALLS,
	FINDING_TEXTS
} FindingText;

typedef struct Finding
{
	const char *texts[FINDING_TEXTS]; /* any but the first two may be NULL */
	const char *statement;			  /* NULL for the one that was asked about */
	int node_id;
	int pipeline; /* 0 outside any */
	bool is_idle; /* it had no rows, or a pipeline took them */
	int64 rows;
	int64 worker_rows;
	int64 handed_back;
	int64 dropped;
	int64 batches;
	int64 batch_rows;
	int least_batch;
	int greatest_batch;
} Finding;

typedef struct Findings Findings;

/* All that is added is copied into the memory context that is current now. */
extern Findings *findings_create(void);

/* A list of the Findings of this process alone. */
extern List *findings_of(const Execution *execution);

/* The list for a plan that was left to the server: one, at its top node. */
extern List *findings_of_obstacle(const PlanState *top, const char *reason);

/* Adds such a list, from one run of a statement in one process. */
extern void findings_add(Findings *findings, const List *added, const char *statement);

/* Each Finding, with the parts of a pipeline together, in the order in which they were first seen.
 */
extern List *findings_list(const Findings *findings);

/* Those of one node.  Nothing may be added after this is called. */
extern List *findings_of_node(Findings *findings, int node_id);

/* In the order of the plan, apart from those that were made while it ran. */
extern List *sites_of(const Execution *execution);

#endif

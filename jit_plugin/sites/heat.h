/*
 * When a site is worth lowering, and when its kernel is worth compiling.  Work is counted in rows
 * of a simple expression, each of which takes the server some 50 to 100 ns.
 */
#ifndef SPECJIT_HEAT_H
#define SPECJIT_HEAT_H

#include "site.h"

/* The row at which the settings have each site wait for its kernel, or 0. */
extern int32 heat_arrival_row(void);

/* How many rows the site should count before it polls again. */
extern int32 heat_interval(const Site *site);

/* The planner's estimate of the rows that reach a node; those that reach a site. */
extern double heat_rows_reaching(const PlanState *node);
extern double heat_expected_rows(const Site *site);

extern void heat_add(Site *site, int64 rows);

/* True if the rows are a pipeline's, which is waiting for a kernel that will take them. */
extern bool heat_goes_to_cover(Site *site, int64 rows);

/* Also sets site->runs. */
extern bool heat_repays_lowering(Site *site);
extern bool heat_repays_compiling(const Site *site);

/*
 * False for most runs of a plan that keeps being run over very few rows.  If it is hooked, its
 * execution is to keep *tiny_runs, and clears that count if it turns out to be busy.
 */
extern bool heat_admits(const PlannedStmt *plan, int32 **tiny_runs);

/* Around such a run, hooked or not.  The first returns 0 if the second is not to be called. */
extern int64 heat_start_timing(const int32 *tiny_runs);
extern void heat_end_timing(int32 *tiny_runs, int64 started);

/* Notes how much an execution did, for the next run of the same plan. */
extern void heat_remember(const Execution *execution);

/* What to compile now for a site that has no code, and for one whose code is not optimised. */
extern Effort heat_first_effort(const Site *site);
extern Effort heat_further_effort(const Site *site);

/* Adds to the cluster's allowance for compiling, when the site has ended. */
extern void heat_earn(const Site *site);

/* Should its kernel be compiled while the query is still busy elsewhere? */
extern bool heat_repays_anticipating(const Site *site);

#endif

/*
 * A place in a running plan where a kernel could be used.  Its owner embeds a Site in its own
 * state, runs the server's code and counts rows until "function" is set, and unhooks itself if the
 * site is declined.  The switch can come between any two rows.
 */
#ifndef SPECJIT_SITE_H
#define SPECJIT_SITE_H

#include "execution.h"
#include "jit_plugin/base/settings.h"
#include "jit_plugin/cache/cache.h"
#include "jit_plugin/lower/lower.h"

typedef struct Site Site;

typedef struct SiteType
{
	const char *name;
	Lowered (*lower)(Site *site);
	int weight; /* what one of its rows costs the server, counted in rows of a simple expression */
} SiteType;

/* A row of specjit.explain(). */
typedef struct SiteReport
{
	const PlanState *node;
	const char *name; /* of the site, or NULL for a part of a pipeline that has none */
	const char *part;
	int64 rows;
	int64 handed_back;
	int64 dropped;
	int64 batches;
	int64 batch_rows;
	int least_batch;
	int greatest_batch;
} SiteReport;

/* What a kernel's hand-backs have cost, in a sample of its runs.  Times are in nanoseconds. */
typedef struct WasteSample
{
	int64 runs;
	int64 affordable_runs;
	int wanted; /* hand-backs, before timing stops */
	int64 hand_backs;
	int64 attempts; /* the kernel's time on the rows that it then handed back, at most */
	int64 repeats;	/* the server's time on them, at most */
	int64 last_attempt;
	int64 last_ended; /* or 0, unless the last run handed back */
} WasteSample;

struct Site
{
	KernelFunction function;
	Frame frame;
	int64 rows;		 /* that the kernel was given */
	int64 repeated;	 /* rows sent up after work that the server then does again */
	int64 review_at; /* the count of those and of hand-backs at which to consider retiring it */
	int64 tend_at;	 /* the count of rows at which to look for better code */
	int32 countdown; /* rows until the next poll */

	const SiteType *type;
	List *(*report)(Site *site); /* the SiteReports of one that has several parts; otherwise NULL */
	PlanState *node;
	Execution *execution;
	Site *next;

	int32 interval; /* what the countdown started from */
	int64 cold_rows;
	int32 runs;	 /* of its plan, that its rows stand for */
	int32 steps; /* about how many the interpreter has for it, which is what lowering costs */
	WasteSample waste;
	bool works_early;	 /* it may call out or detoast before a row is sent up */
	bool is_anticipated; /* it may be lowered before it has had a row */
	bool declined;
	Kernel *kernel;
	KernelFunction adopted; /* the last of its functions that the site has taken up */
	int64 earlier_work;		/* the kernel's, in the executions before this one */
	bool was_loaded;		/* it had one when the site was lowered */
	const char *source;		/* where the kernel's code came from */
	const char *reason;
	List *calls; /* the functions that the kernel leaves to the server */
	int64 lowering_time;
	double expected_rows; /* if the node's own estimate will not do; otherwise 0 */

	/* Of a parallel join that it would hook.  Setting that up wipes out the join's hooks. */
	const HashState *shared_hash;

	/*
	 * Where to find the pipeline, if any, that takes this site's rows once it has its kernel.
	 */
	Site *const *cover;
	int64 covered_rows;
};

/* Returns zeroed memory of that size, which starts with the site. */
extern void *site_create(Execution *execution, PlanState *node, const SiteType *type, size_t size);

/* Records a site that is not hooked at all, if anybody is going to ask why. */
extern void site_skip(Execution *execution, PlanState *node, const SiteType *type,
					  const char *reason);

/* Lowers the site, if that has not been done.  Afterwards it has a kernel or is declined. */
extern void site_lower(Site *site);

/* For a site whose fast path needs no generated code. */
extern void site_use_library(Site *site);

/* Such a site, if anybody is going to ask about it.  Otherwise NULL. */
extern Site *library_site(Execution *execution, PlanState *node, const SiteType *type);

extern void site_decline(Site *site, const char *reason);
extern void site_poll(Site *site);
extern void site_tend(Site *site);
extern void site_review(Site *site); /* in retirement.c */
extern void site_end(Site *site);

extern List *site_report(Site *site);
extern SiteReport *site_report_of(const Site *site, const char *name, int64 rows);

/* Why the site has no running kernel, or one that only deforms.  Otherwise NULL. */
extern const char *site_reason(const Site *site);

/* Did it go without a kernel for want of rows, which a pipeline may have taken? */
extern bool site_is_idle(const Site *site);

static inline int
expression_steps(const ExprState *state)
{
	return state != NULL ? state->steps_len : 0;
}

/* Counts rows that the server's code is about to take.  True if the site is no longer cold. */
static inline bool
site_count_cold(Site *site, int rows)
{
	site->countdown -= rows;
	if (likely(site->countdown > 0))
		return false;
	site_poll(site);
	return site->function != NULL || site->declined;
}

static inline int64
site_wasted_rows(const Site *site)
{
	return site->frame.handed_back + site->repeated;
}

/* Call between rows.  True if the kernel has been handing back so much that it is now declined. */
static inline bool
site_retires(Site *site)
{
	if (unlikely(site->rows >= site->tend_at))
		site_tend(site);
	if (likely(site_wasted_rows(site) < site->review_at))
		return false;
	site_review(site);
	return site->declined;
}

/* Call for each row.  True if the site has a kernel to give it to. */
static inline bool
site_is_ready(Site *site)
{
	if (likely(site->function != NULL))
		return !site_retires(site);
	return !site->declined && site_count_cold(site, 1) && !site->declined;
}

static inline bool
status_hands_back(int status)
{
	return status == KERNEL_HAND_BACK || status == KERNEL_REPLAY;
}

#endif

/* Plans are known by their addresses.  What is kept for one is forgotten before it is freed. */
#include "lookups.h"

#include "common/hashfn.h"

#include "jit_plugin/base/allowance.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/tuning.h"
#include "jit_plugin/owned/index_scan.h"
#include "provider.h"

/* Plans are placed by the hashes of their addresses, so two may want one entry. */
#define KNOWN_PLANS 256

/* A plan that fetches a row or two is small, so the search for its scans goes no further. */
#define MOST_SCANS 8

typedef struct KeptSearch
{
	Kernel *kernel; /* NULL if it has none */
	struct Search *search;
} KeptSearch;

typedef struct Kept
{
	MemoryContextCallback on_free;
	struct KnownPlan *known;
	bool any_has_code;
	int nscans;
	KeptSearch searches[MOST_SCANS];
} Kept;

typedef struct KnownPlan
{
	const PlannedStmt *plan; /* only compared, unless something is kept for it */
	uint32 runs;
	Kept *kept;
} KnownPlan;

static KnownPlan known_plans[KNOWN_PLANS];

typedef struct Scans
{
	int count;
	PlanState *nodes[MOST_SCANS];
} Scans;

/* Every run of a plan has the same nodes down these links, whatever is pruned. */
static void
find_scans(PlanState *node, Scans *scans, int depth)
{
	for (; node != NULL && depth < MOST_SCANS && scans->count < MOST_SCANS;
		 node = outerPlanState(node), depth++)
	{
		if (IsA(node, IndexScanState) || IsA(node, IndexOnlyScanState))
			scans->nodes[scans->count++] = node;
		if (innerPlanState(node) != NULL)
			find_scans(innerPlanState(node), scans, depth + 1);
	}
}

static void
on_free(void *argument)
{
	Kept *kept = argument;

	for (int i = 0; i < kept->nscans; i++)
	{
		if (kept->searches[i].kernel != NULL)
			kernel_unpin(kept->searches[i].kernel);
	}
	*kept->known = (KnownPlan) {0};
}

/* The plan itself is not changed. */
static pg_noinline void
keep(KnownPlan *known, const Scans *scans)
{
	MemoryContext memory = GetMemoryChunkContext((void *) known->plan);
	Kept *kept = MemoryContextAllocZero(memory, sizeof(Kept));
	MemoryContext caller = CurrentMemoryContext;

	*kept =
		(Kept) {.on_free = {.func = on_free, .arg = kept}, .known = known, .nscans = scans->count};
	MemoryContextRegisterResetCallback(memory, &kept->on_free);
	known->kept = kept;
	for (int i = 0; i < scans->count; i++)
	{
		Lowered lowered;

		if (index_scan_obstacle((ScanState *) scans->nodes[i]) != NULL)
			continue;
		MemoryContextSwitchTo(memory);
		lowered = lower_search((ScanState *) scans->nodes[i]);
		MemoryContextSwitchTo(lowering_scratch());
		if (lowered.spec != NULL)
			kept->searches[i] = (KeptSearch) {kernel_pin(lowered.spec), lowered.frame.search};
		counter_add(lowered.spec != NULL ? COUNT_LOWERED : COUNT_DECLINED, 1);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(lowering_scratch());
	}
}

/* Counts the runs since the last time.  A search's kernel is small, and is optimised at once. */
static pg_noinline void
tend(Kept *kept)
{
	bool has_run = kept->any_has_code;

	for (int i = 0; i < kept->nscans; i++)
	{
		Kernel *kernel = kept->searches[i].kernel;
		Effort effort = settings.optimize == OPTIMIZE_NEVER ? EFFORT_QUICK : EFFORT_FULL;

		if (kernel == NULL)
			continue;
		counter_add(COUNT_ROWS, has_run && kernel->function != NULL ? TENDED_RUNS : 0);
		kernel->work += (int64) TENDED_RUNS * search_site.weight;
		if (!kernel_has(kernel, effort))
			kernel_poll(kernel, kernel->work >= COMPILING_WORK && allowance_left() > 0
									? effort
									: EFFORT_NONE);
		kept->any_has_code |= kernel->function != NULL;
	}
}

static void
hook_scans(const Kept *kept, const Scans *scans, EState *estate)
{
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	Execution *execution = palloc0(sizeof(Execution));

	execution->estate = estate;
	for (int i = 0; i < scans->count; i++)
	{
		const KeptSearch *search = &kept->searches[i];

		if (search->kernel != NULL && search->kernel->function != NULL)
			index_scan_attach_kept(execution, scans->nodes[i], search->kernel->function,
								   search->search);
	}
	MemoryContextSwitchTo(caller);
}

/* A plan that is made for each run can have the address of the last, so it is known by its owner.
 */
static bool
is_cached(const PlannedStmt *plan)
{
	return GetMemoryChunkContext((void *) plan)->parent == CacheMemoryContext;
}

void
lookups_attach(QueryDesc *query)
{
	const PlannedStmt *plan = query->plannedstmt;
	KnownPlan *known = &known_plans[murmurhash32((uint32) (uintptr_t) plan) % KNOWN_PLANS];
	Scans scans;

	if (known->plan != plan && known->kept != NULL)
		return;
	if (known->plan != plan)
		*known = (KnownPlan) {.plan = plan};
	if (++known->runs % TENDED_RUNS != 0 && (known->kept == NULL || !known->kept->any_has_code))
		return;
	if (!provider_is_active() || !settings.enable_btree ||
		(query->estate->es_top_eflags & EXEC_FLAG_BACKWARD) ||
		execution_find(query->estate) != NULL)
		return;
	scans.count = 0;
	find_scans(query->planstate, &scans, 0);
	if (unlikely(known->runs % TENDED_RUNS == 0))
	{
		if (known->kept == NULL && scans.count > 0 && is_cached(plan))
			keep(known, &scans);
		if (known->kept == NULL)
			return;
		tend(known->kept);
	}
	Assert(scans.count == known->kept->nscans);
	hook_scans(known->kept, &scans, query->estate);
}

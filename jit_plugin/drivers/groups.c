#include "groups.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "ir_templates/runtime/group_table.h"

/* The cache is charged to the aggregate, and takes at most this share of its memory limit. */
#define SHARE_OF_LIMIT 8
#define SHARE_NEAR_LIMIT 64
#define MOST_BYTES (32L * 1024 * 1024)

/* The hit rate is judged each time that this many more groups have been seen. */
#define REVIEW_GROUPS 4096

static size_t
budget(const Fusion *fusion)
{
	const AggState *agg = fusion->agg;
	bool near_limit = agg->hash_ngroups_current > agg->hash_ngroups_limit / 4 * 3;

	return Min(get_hash_memory_limit() / (near_limit ? SHARE_NEAR_LIMIT : SHARE_OF_LIMIT),
			   MOST_BYTES);
}

static void
forget_cache(void *argument)
{
	Fusion *fusion = argument;

	fusion->memory = NULL;
	fusion->table = NULL;
	fusion->has_miss = false;
}

static void
create_cache(Fusion *fusion)
{
	fusion->memory = AllocSetContextCreate(fusion->agg->hashcontext->ecxt_per_tuple_memory,
										   "specjit groups", ALLOCSET_SMALL_SIZES);
	fusion->on_reset = (MemoryContextCallback) {.func = forget_cache, .arg = fusion};
	MemoryContextRegisterResetCallback(fusion->memory, &fusion->on_reset);
	fusion->table = group_table_create(fusion->memory, fusion->agg->perhash[0].numCols, SIZE_MAX);
	fusion->misses = fusion->hits = 0;
}

/* The aggregate has just looked up the row that missed, and left its states where we can see them.
 */
static void
learn_miss(Fusion *fusion)
{
	const AggState *agg = fusion->agg;
	AggStatePerGroup groups = agg->hash_pergroup[0];
	bool full;

	/* With no aggregates there are no states, and any pointer says that the group exists. */
	if (agg->numtrans == 0)
		groups = agg->hash_spill_mode ? NULL : (AggStatePerGroup) fusion;
	if (groups != NULL)
		group_table_add_missed(fusion->table, groups);
	fusion->misses++;

	full = !group_table_make_room(fusion->table, Max(budget(fusion), ALLOCSET_SMALL_MAXSIZE));
	if (full || fusion->misses % REVIEW_GROUPS == 0)
		fusion->abandoned =
			group_table_is_hopeless(fusion->table, fusion->misses, fusion->hits, budget(fusion));
	if (full || fusion->abandoned)
		MemoryContextDelete(fusion->memory);
}

/* Only the group of the last row that went up can have more rows.  A rescan empties that slot. */
static GroupTable *
follow_sorted_group(Fusion *fusion)
{
	AggState *agg = fusion->agg;

	if (fusion->table == NULL)
		fusion->table = group_table_create_single(agg->ss.ps.state->es_query_cxt,
												  ((const Agg *) agg->ss.ps.plan)->numCols);
	group_table_keep_missed(fusion->table, fusion->has_miss && !TTS_EMPTY(agg->ss.ss_ScanTupleSlot)
											   ? agg->pergroups[0]
											   : NULL);
	fusion->has_miss = false;
	if (++fusion->misses % REVIEW_GROUPS == 0)
		fusion->abandoned = fusion->hits < fusion->misses;
	return fusion->table;
}

/* A full table grows when it is next given a row, and its size decides the order of the groups. */
static bool
server_wants_row(const AggState *agg)
{
	const tuplehash_hash *table = agg->perhash[0].hashtable->hashtab;

	return table->members >= table->grow_threshold && !agg->hash_spill_mode;
}

/* Returns the cache for the kernel to read. */
static GroupTable *
follow_hashed_groups(Fusion *fusion, const Kernel *kernel)
{
	const AggState *agg = fusion->agg;

	if (fusion->has_miss && !fusion->bypassed)
		learn_miss(fusion);
	fusion->has_miss = false;
	if (fusion->table != NULL && fusion->kernel != kernel)
		MemoryContextDelete(fusion->memory);
	fusion->kernel = kernel;
	if (fusion->table == NULL && !fusion->abandoned)
		create_cache(fusion);

	fusion->bypassed = server_wants_row(agg);
	if (fusion->bypassed && fusion->empty == NULL)
		fusion->empty =
			group_table_create_single(agg->ss.ps.state->es_query_cxt, agg->perhash[0].numCols);
	return fusion->bypassed ? fusion->empty : fusion->table;
}

bool
fusion_prepare(Fusion *fusion, Site *site)
{
	Grouping *grouping = &site->frame.grouping;
	AggState *agg = fusion->agg;

	/* A plain aggregate makes its states after it has fetched its first row, which it keeps. */
	if (agg->aggstrategy == AGG_PLAIN)
		grouping->states = TTS_EMPTY(agg->ss.ss_ScanTupleSlot) ? NULL : agg->pergroups[0];
	else if (agg->aggstrategy == AGG_SORTED)
		grouping->table = follow_sorted_group(fusion);
	else
		grouping->table = follow_hashed_groups(fusion, site->kernel);
	if (unlikely(fusion->abandoned))
		site_decline(site, "too few rows shared a group, and the kernel was retired");
	return !fusion->abandoned;
}

/* An asynchronous child could put another row between a miss and our look at its group. */
Fusion *
fusion_begin(PlanState *node)
{
	AggState *agg = (AggState *) node;
	PlanState *child = outerPlanState(node);
	Fusion *fusion;

	if (!IsA(node, AggState) || (agg->aggstrategy != AGG_PLAIN && agg->aggstrategy != AGG_HASHED) ||
		!(IsA(child, SeqScanState) ||
		  (IsA(child, AppendState) && ((AppendState *) child)->as_nasyncplans == 0)))
		return NULL;
	fusion = palloc(sizeof(Fusion));
	*fusion = (Fusion) {.agg = agg, .append = IsA(child, AppendState) ? child : NULL};
	return fusion;
}

#include "build.h"

#include "executor/nodeHash.h"

#include "ir_templates/operators/form.h"
#include "ir_templates/operators/join.h"

/* Enough rows to cover the time that a bucket takes to arrive. */
#define WAITING_ROWS 8

typedef struct BuildSite
{
	Site site; /* on the Hash node */
	HashJoinState *join;
	Feed feed;
	Formed formed;

	/* Made with the first row that the kernel takes. */
	TupleTableSlot *slot;
	FormBuffer *buffers;

	/* A ring.  It is empty whenever the Hash node has control. */
	Formed waiting[WAITING_ROWS];
	uint32 added;
	uint32 inserted;
} BuildSite;

static Lowered
lower_build_site(Site *site)
{
	BuildSite *self = (BuildSite *) site;

	return lower_build(self->join, &self->formed);
}

static const SiteType build_site = {"build", lower_build_site, 2};

static void
insert_oldest(BuildSite *self, HashJoinTable table)
{
	const Formed *row = &self->waiting[self->inserted++ % WAITING_ROWS];

	Assert(self->added - self->inserted < WAITING_ROWS);
	store_minimal_tuple(row->tuple, self->slot);
	if (table->parallel_state != NULL)
	{
		ExecParallelHashTableInsert(table, self->slot, row->hash);
		table->partialTuples++;
	}
	else
	{
		ExecHashTableInsert(table, self->slot, row->hash);
		table->totalTuples++;
	}
}

/* False if the row is the server's to insert, or to discard. */
static inline bool
take_row(BuildSite *self, HashJoinTable table, TupleTableSlot *slot)
{
	Site *site = &self->site;
	uint32 place = self->added % WAITING_ROWS;

	if (self->added - self->inserted == WAITING_ROWS)
		insert_oldest(self, table);
	self->formed.buffer = &self->buffers[place];
	if (site_run_on_row(site, slot) != KERNEL_DONE ||
		(table->skewEnabled &&
		 ExecHashGetSkewBucket(table, self->formed.hash) != INVALID_SKEW_BUCKET_NO))
		return false;
	prefetch_bucket(table, self->formed.hash);
	self->waiting[place] = self->formed;
	self->added++;
	return true;
}

static void
prepare(BuildSite *self)
{
	EState *estate = self->site.execution->estate;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

	self->slot = MakeTupleTableSlot(NULL, &TTSOpsMinimalTuple);
	self->buffers = palloc(WAITING_ROWS * sizeof(FormBuffer));
	MemoryContextSwitchTo(caller);
}

/* A row that is already a tuple is copied as it is, which only the server does. */
static TupleTableSlot *
run_feed(PlanState *feed)
{
	BuildSite *self = node_site(feed);
	HashJoinTable table = ((HashState *) self->site.node)->hashtable;
	TupleTableSlot *slot = feed_next(feed);

	if (TupIsNull(slot) || !site_is_ready(&self->site))
		return slot;
	if (self->slot == NULL)
		prepare(self);
	while (!TupIsNull(slot) && TTS_IS_VIRTUAL(slot) && take_row(self, table, slot))
		slot = feed_next(feed);
	while (self->inserted != self->added)
		insert_oldest(self, table);
	return slot;
}

Feed *
build_attach(Execution *execution, HashJoinState *join)
{
	PlanState *hash = innerPlanState(join);
	BuildSite *self;

	if (returns_stored_tuples(outerPlanState(hash)))
	{
		site_skip(execution, hash, &build_site, "the rows are already tuples");
		return NULL;
	}
	self = site_create(execution, hash, &build_site, sizeof(BuildSite));
	self->join = join;
	feed_init(&self->feed, hash, run_feed, self);
	return &self->feed;
}

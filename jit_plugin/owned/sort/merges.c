/*
 * Gather Merge and Merge Append, which keep their own heaps.  Where the server compares a key by a
 * costly call, it is given our comparison in its place.
 */
#include "sort.h"

typedef struct MergeKey
{
	SortKey key;
	Site *site; /* or NULL */
} MergeKey;

static int
compare(Datum a, Datum b, SortSupport support)
{
	MergeKey *self = support->ssup_extra;

	if (self->site != NULL)
		self->site->rows++;
	return key_compare_slowly(&self->key, a, b);
}

void
merge_attach(Execution *execution, PlanState *node)
{
	bool gathers = IsA(node, GatherMergeState);
	int nkeys =
		gathers ? ((GatherMergeState *) node)->gm_nkeys : ((MergeAppendState *) node)->ms_nkeys;
	SortSupport servers = gathers ? ((GatherMergeState *) node)->gm_sortkeys
								  : ((MergeAppendState *) node)->ms_sortkeys;
	const Oid *orderings = gathers ? ((const GatherMerge *) node->plan)->sortOperators
								   : ((const MergeAppend *) node->plan)->sortOperators;
	Site *site = NULL;

	for (int i = 0; i < nkeys; i++)
	{
		MergeKey *self;

		if (!key_is_known(orderings[i]))
			continue;
		self = palloc(sizeof(MergeKey));
		key_describe(&self->key, orderings[i], servers[i].ssup_collation);
		if (self->key.order != ORDER_NUMERIC && self->key.weights == NULL)
			continue;
		if (site == NULL)
			site = library_site(execution, node, &compare_site);
		self->site = site;
		self->key.servers = servers[i];
		servers[i].ssup_extra = self;
		servers[i].comparator = compare;
	}
}

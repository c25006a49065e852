/*
 * Processes that run one plan need not make the same sites: one may retire a pipeline that another
 * keeps.  So a site is known by its nodes and its name, and not by its place in a list.
 */
#include "findings.h"

#include "utils/hsearch.h"
#include "utils/regproc.h"

#include "node_names.h"

/* The findings of one site or pipeline. */
typedef struct Owner
{
	List *findings;
	int pipeline;
} Owner;

typedef struct Entry
{
	SpecHash key;
	void *value;
	int count;
} Entry;

struct Findings
{
	MemoryContext memory;
	HTAB *entries;
	List *owners;
	int pipelines;
	bool is_indexed;
};

static HTAB *
create_table(void)
{
	HASHCTL control = {
		.keysize = sizeof(SpecHash), .entrysize = sizeof(Entry), .hcxt = CurrentMemoryContext};

	return hash_create("specjit findings", 16, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

/* A new one is zeroed. */
static Entry *
entry_for(HTAB *table, const char *name)
{
	SpecHash key = spec_hash(name, strlen(name));
	bool found;
	Entry *entry = hash_search(table, &key, HASH_ENTER, &found);

	if (!found)
		*entry = (Entry) {.key = key};
	return entry;
}

static const char *
or_empty(const char *text)
{
	return text != NULL ? text : "";
}

List *
sites_of(const Execution *execution)
{
	List *newest_first = NIL;
	List *sites = NIL;

	for (Site *site = execution->sites; site != NULL; site = site->next)
		newest_first = lappend(newest_first, site);
	for (int i = list_length(newest_first); i-- > 0;)
		sites = lappend(sites, list_nth(newest_first, i));
	return sites;
}

/* NULL if there are none. */
static const char *
function_names(const List *functions)
{
	const char *names = NULL;
	ListCell *cell;

	foreach(cell, functions)
	{
		const char *name = format_procedure(lfirst_oid(cell));

		names = names != NULL ? psprintf("%s, %s", names, name) : name;
	}
	return names;
}

static const char *
owner_name(const Site *site, const List *reports, HTAB *seen)
{
	const SiteReport *last = llast(reports);
	const char *name =
		psprintf("%d %s", site->node->plan->plan_node_id, or_empty(site->type->name));

	if (last->part != NULL)
		name = psprintf("%s to %d %s", name, last->node->plan->plan_node_id, last->part);
	return psprintf("%s %d", name, entry_for(seen, name)->count++);
}

static Finding *
make_finding(const Site *site, const SiteReport *report, const char *owner)
{
	Finding *finding = palloc(sizeof(Finding));
	bool ran = site->source != NULL;

	*finding = (Finding) {
		.texts = {[FINDING_OWNER] = owner,
				  [FINDING_NODE] = node_name((PlanState *) report->node),
				  [FINDING_SITE] = report->name,
				  [FINDING_PART] = report->part,
				  [FINDING_KERNEL] =
					  ran && site->kernel != NULL ? site->kernel->name : site->source,
				  [FINDING_SOURCE] = site->source,
				  [FINDING_REASON] = site_reason(site),
				  [FINDING_CALLS] = ran ? function_names(site->calls) : NULL},
		.node_id = report->node->plan->plan_node_id,
		.is_idle = site_is_idle(site),
		.rows = report->rows,
		.handed_back = report->handed_back,
		.dropped = report->dropped,
		.batches = report->batches,
		.batch_rows = report->batch_rows,
		.least_batch = report->least_batch,
		.greatest_batch = report->greatest_batch,
	};
	return finding;
}

List *
findings_of(const Execution *execution)
{
	HTAB *seen = create_table();
	List *findings = NIL;
	ListCell *cell;

	foreach(cell, sites_of(execution))
	{
		List *reports = site_report(lfirst(cell));
		const char *owner = owner_name(lfirst(cell), reports, seen);
		ListCell *report;

		foreach(report, reports)
			findings = lappend(findings, make_finding(lfirst(cell), lfirst(report), owner));
	}
	hash_destroy(seen);
	return findings;
}

List *
findings_of_obstacle(const PlanState *top, const char *reason)
{
	Finding *finding = palloc(sizeof(Finding));

	*finding = (Finding) {
		.texts =
			{[FINDING_OWNER] = "plan", [FINDING_NODE] = node_name(top), [FINDING_REASON] = reason},
		.node_id = top->plan->plan_node_id,
	};
	return list_make1(finding);
}

Findings *
findings_create(void)
{
	Findings *findings = palloc(sizeof(Findings));

	*findings = (Findings) {.memory = CurrentMemoryContext, .entries = create_table()};
	return findings;
}

static const char *
keep(const Findings *findings, const char *text)
{
	Entry *entry;

	if (text == NULL)
		return NULL;
	entry = entry_for(findings->entries, psprintf("text %s", text));
	if (entry->value == NULL)
		entry->value = MemoryContextStrdup(findings->memory, text);
	return entry->value;
}

/* Of several runs, the one that got the furthest says where the kernel came from, or why none did.
 */
static int
progress(const Finding *finding)
{
	return finding->texts[FINDING_SOURCE] != NULL ? 2 : !finding->is_idle;
}

static void
take_texts(const Findings *findings, Finding *sum, const Finding *added)
{
	for (int i = 0; i < FINDING_TEXTS; i++)
		sum->texts[i] = keep(findings, added->texts[i]);
	sum->is_idle = added->is_idle;
}

static void
add_counts(Finding *sum, const Finding *added)
{
	if (added->batches > 0)
	{
		sum->least_batch =
			sum->batches > 0 ? Min(sum->least_batch, added->least_batch) : added->least_batch;
		sum->greatest_batch = Max(sum->greatest_batch, added->greatest_batch);
	}
	sum->rows += added->rows;
	sum->worker_rows += added->worker_rows;
	sum->handed_back += added->handed_back;
	sum->dropped += added->dropped;
	sum->batches += added->batches;
	sum->batch_rows += added->batch_rows;
}

static Finding *
add_empty_finding(Findings *findings, Entry *of_owner, bool is_part)
{
	MemoryContext caller = MemoryContextSwitchTo(findings->memory);
	Finding *finding = palloc0(sizeof(Finding));
	Owner *owner = of_owner->value;

	if (owner == NULL)
	{
		owner = of_owner->value = palloc0(sizeof(Owner));
		owner->pipeline = is_part ? ++findings->pipelines : 0;
		findings->owners = lappend(findings->owners, owner);
	}
	finding->pipeline = owner->pipeline;
	owner->findings = lappend(owner->findings, finding);
	MemoryContextSwitchTo(caller);
	return finding;
}

void
findings_add(Findings *findings, const List *added, const char *statement)
{
	ListCell *cell;

	Assert(!findings->is_indexed);
	if (added == NIL)
		return;
	statement = keep(findings, statement);
	foreach(cell, added)
	{
		const Finding *finding = lfirst(cell);
		const char *const *texts = finding->texts;
		const char *owner = psprintf("owner %p %s", statement, texts[FINDING_OWNER]);
		Entry *entry =
			entry_for(findings->entries,
					  psprintf("%s: %d %s, %s, %s", owner, finding->node_id, texts[FINDING_NODE],
							   or_empty(texts[FINDING_SITE]), or_empty(texts[FINDING_PART])));
		Finding *sum = entry->value;

		if (sum == NULL)
		{
			sum = entry->value = add_empty_finding(findings, entry_for(findings->entries, owner),
												   texts[FINDING_PART] != NULL);
			sum->statement = statement;
			sum->node_id = finding->node_id;
		}
		if (entry->count++ == 0 || progress(finding) > progress(sum))
			take_texts(findings, sum, finding);
		add_counts(sum, finding);
	}
}

List *
findings_list(const Findings *findings)
{
	List *all = NIL;
	ListCell *cell;

	foreach(cell, findings->owners)
		all = list_concat(all, ((Owner *) lfirst(cell))->findings);
	return all;
}

static Entry *
entry_of_node(const Findings *findings, int node_id)
{
	return entry_for(findings->entries, psprintf("node %d", node_id));
}

List *
findings_of_node(Findings *findings, int node_id)
{
	MemoryContext caller = MemoryContextSwitchTo(findings->memory);
	ListCell *cell;

	foreach(cell, findings->is_indexed ? NIL : findings_list(findings))
	{
		Entry *entry = entry_of_node(findings, ((Finding *) lfirst(cell))->node_id);

		entry->value = lappend(entry->value, lfirst(cell));
	}
	findings->is_indexed = true;
	MemoryContextSwitchTo(caller);
	return entry_of_node(findings, node_id)->value;
}

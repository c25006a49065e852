/*
 * A pipeline's rows in specjit.explain(): one for each of its sources, and one for each part.  They
 * are made from the counts that the kernel keeps in any case.
 */
#include "pipeline.h"

/* Such a scan is the one site "scan+aggregate". */
static bool
scan_aggregates(const Pipeline *pipeline)
{
	if (!pipeline->first_source->kind->filters || pipeline->ending != ENDS_IN_SINK)
		return false;
	for (int i = 0; i < pipeline->nlinks; i++)
	{
		if (pipeline->links[i].part->kind->role == ROLE_JOIN)
			return false;
	}
	return last_link(pipeline)->part->kind->kernel == KIND_AGGREGATE;
}

static SiteReport *
report_link(const Pipeline *pipeline, const Link *link)
{
	bool only_sieves = link->partial && !link->probes;
	SiteReport *report = palloc0(sizeof(SiteReport));

	report->node = link->part->node;
	report->part = only_sieves ? "sieve" : link->part->kind->name;
	if (!only_sieves && !scan_aggregates(pipeline))
		report->name = link->part->kind->site.name;
	if (pipeline->site.frame.tallies != NULL)
		report->rows = link_rows(pipeline, link) + pipeline->replayed;
	return report;
}

static SiteReport *
report_emit(const Pipeline *pipeline)
{
	SiteReport *report = palloc0(sizeof(SiteReport));

	report->node =
		pipeline->ending == ENDS_AT_JOIN ? last_link(pipeline)->part->node : pipeline->site.node;
	report->part = "emit";
	report->rows = pipeline->emitted;
	return report;
}

void
pipeline_report_dropped(Pipeline *pipeline, SiteReport *report)
{
	const int64 *tallies = pipeline->site.frame.tallies;
	int64 dropped = tallies != NULL ? tallies[TALLY_DROPPED] : 0;

	report->dropped += dropped - pipeline->dropped;
	pipeline->dropped = dropped;
}

/*
 * What was handed back in the source's filter is the source's, and the rest is the last site's.
 * Of a pipeline that could not be lowered, only the part that failed is listed.
 */
List *
pipeline_report(Site *site)
{
	Pipeline *pipeline = (Pipeline *) site;
	const SourceKind *kind = pipeline->first_source->kind;
	List *reports = list_copy(pipeline->reports);
	SiteReport *last_site;
	ListCell *cell;

	if (reports == NIL)
	{
		reports = list_make1(palloc0(sizeof(SiteReport)));
		((SiteReport *) linitial(reports))->node = site->node;
	}
	foreach(cell, reports)
	{
		SiteReport *report = lfirst(cell);

		report->name = scan_aggregates(pipeline) ? "scan+aggregate" : kind->site;
		report->part = pipeline->first_source->inner_name != NULL
						   ? pipeline->first_source->inner_name
						   : kind->name;
	}
	if (pipeline->failed_link >= 0 && pipeline->failed_link < pipeline->nlinks &&
		!scan_aggregates(pipeline))
		return list_make1(report_link(pipeline, &pipeline->links[pipeline->failed_link]));
	if (pipeline->failed_link < pipeline->nlinks)
		return reports;
	last_site = llast(reports);
	pipeline_report_dropped(pipeline, last_site);
	/* The source's own counts stay as they are, since a plan may be reported more than once. */
	last_site = llast(reports) = memcpy(palloc(sizeof(SiteReport)), last_site, sizeof(SiteReport));
	for (int i = 0; i < pipeline->nlinks; i++)
	{
		reports = lappend(reports, report_link(pipeline, &pipeline->links[i]));
		if (((SiteReport *) llast(reports))->name != NULL)
			last_site = llast(reports);
	}
	last_site->handed_back += site->frame.handed_back - pipeline->unfiltered;
	return pipeline->ending != ENDS_IN_SINK ? lappend(reports, report_emit(pipeline)) : reports;
}

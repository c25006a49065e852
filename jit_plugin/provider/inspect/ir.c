/* specjit.ir(): each of a statement's kernels at one stage of compiling, without running it. */
#include "sql.h"

#include "findings.h"
#include "node_names.h"
#include "watch.h"

typedef struct Printer
{
	Watcher watcher;
	const char *stage;
	FunctionCallInfo fcinfo;
} Printer;

/* A site that is declined may make others in its place. */
static List *
lower_all(const Execution *execution)
{
	const Site *newest = NULL;

	while (execution->sites != newest)
	{
		newest = execution->sites;
		for (Site *site = execution->sites; site != NULL; site = site->next)
			site_lower(site);
	}
	return sites_of(execution);
}

static void
check_stage(const char *stage)
{
	static const char *const stages[] = {"spec", "llvm", "llvm-opt", "asm"};

	for (int i = 0; i < lengthof(stages); i++)
	{
		if (strcmp(stage, stages[i]) == 0)
			return;
	}
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown stage \"%s\"", stage),
					errhint("The stages are spec, llvm, llvm-opt and asm.")));
}

static char *
node_on_one_line(const PlanState *node)
{
	char *name = pstrdup(node_name((PlanState *) node));

	for (char *at = name; (at = strchr(at, '\n')) != NULL;)
		*at = ' ';
	return name;
}

/* A comment that says which kernel it is, and then one for each part of a pipeline. */
static char *
heading(Site *site, const char *comment)
{
	List *reports = site_report(site);
	const SiteReport *main = NULL;
	StringInfoData parts;
	ListCell *cell;

	initStringInfo(&parts);
	foreach(cell, reports)
	{
		const SiteReport *report = lfirst(cell);

		if (main == NULL && report->name != NULL)
			main = report;
		if (report->part == NULL)
			continue;
		appendStringInfo(&parts, "%s   %s: %s", comment, report->part,
						 node_on_one_line(report->node));
		if (report->name != NULL)
			appendStringInfo(&parts, " (%s)", report->name);
		appendStringInfoChar(&parts, '\n');
	}
	return psprintf("%s %s: %s, kernel %s\n%s", comment,
					node_on_one_line(main != NULL ? main->node : site->node),
					main != NULL ? main->name : site->type->name, site->kernel->name, parts.data);
}

static char *
stage_text(Site *site, const char *stage)
{
	const char *text = strchr(site->kernel->key, '\n') + 1;

	if (strcmp(stage, "spec") != 0)
	{
		char *cause;
		StringInfo output = kernel_render(site->kernel, stage, &cause);

		if (output == NULL)
			ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
							errmsg("could not compile a kernel: %s", cause)));
		text = output->data;
	}
	return psprintf("%s%s", heading(site, strcmp(stage, "asm") == 0 ? "#" : ";"), text);
}

static void
print_kernels(Watcher *seeing, Execution *execution, const char *statement)
{
	const Printer *self = (const Printer *) seeing;
	ListCell *cell;

	foreach(cell, lower_all(execution))
	{
		Site *site = lfirst(cell);
		ResultRow row = {0};

		if (site->kernel == NULL)
			continue;
		row_add_text(&row, stage_text(site, self->stage));
		row_return(&row, self->fcinfo);
	}
}

SQL_FUNCTION(specjit_ir)
{
	Printer printer = {.watcher = {.runs = false, .see = print_kernels}, .fcinfo = fcinfo};

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return (Datum) 0;
	printer.stage = text_to_cstring(PG_GETARG_TEXT_PP(1));
	check_stage(printer.stage);
	watch_statement(&printer.watcher, fcinfo, 2);
	return (Datum) 0;
}

#include "copy_command.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_authid_d.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/planner.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "copy_file.h"
#include "jit_plugin/base/settings.h"
#include "jit_plugin/drivers/copy.h"
#include "provider.h"

/* A smaller table is copied in less time than it takes to plan a query. */
#define LEAST_PAGES 64

typedef struct Command
{
	CopyStmt *statement; /* as the server is to run it */
	Oid table;			 /* if it was a COPY of a table */
	bool planned;
	bool started;
} Command;

static ProcessUtility_hook_type next_utility_hook;
static planner_hook_type next_planner_hook;

/* A COPY within a COPY is left to the server. */
static Command *current;
static int nested;

static BlockNumber
pages_with_toast(Relation table)
{
	BlockNumber pages = RelationGetNumberOfBlocks(table);

	if (pages < LEAST_PAGES && OidIsValid(table->rd_rel->reltoastrelid))
	{
		Relation toast = table_open(table->rd_rel->reltoastrelid, AccessShareLock);

		pages += RelationGetNumberOfBlocks(toast);
		table_close(toast, AccessShareLock);
	}
	return pages;
}

/* The query form words the error differently when FORCE_QUOTE names a column that is not copied. */
static bool
quotes_only(const CopyStmt *statement, const List *names)
{
	ListCell *cell;

	foreach(cell, statement->options)
	{
		const Node *argument = lfirst_node(DefElem, cell)->arg;

		if (argument != NULL && IsA(argument, List) &&
			list_difference((const List *) argument, names) != NIL)
			return false;
	}
	return true;
}

static Node *
select_columns(RangeVar *table, const List *names)
{
	SelectStmt *select = makeNode(SelectStmt);
	ListCell *cell;

	foreach(cell, names)
	{
		ResTarget *target = makeNode(ResTarget);
		ColumnRef *column = makeNode(ColumnRef);

		column->fields = list_make1(lfirst(cell));
		column->location = target->location = -1;
		target->val = (Node *) column;
		select->targetList = lappend(select->targetList, target);
	}
	table->inh = false;
	select->fromClause = list_make1(table);
	return (Node *) select;
}

/* False if the server is to run the statement as it was. */
static bool
rewrite_table_form(Command *command, Relation table)
{
	CopyStmt *statement = command->statement;
	TupleDesc descriptor = RelationGetDescr(table);
	List *names = NIL;
	ListCell *cell;

	if (table->rd_rel->relkind != RELKIND_RELATION || RELATION_IS_OTHER_TEMP(table) ||
		(settings.mode != MODE_EAGER && pages_with_toast(table) < LEAST_PAGES))
		return false;

	/* With row security, the server makes a query of it itself. */
	if (check_enable_rls(RelationGetRelid(table), InvalidOid, true) == RLS_ENABLED)
		return true;
	foreach(cell, CopyGetAttnums(descriptor, table, statement->attlist))
	{
		/* The query form would check the privileges too, but after the options. */
		if (pg_class_aclcheck(RelationGetRelid(table), GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
			pg_attribute_aclcheck(RelationGetRelid(table), (AttrNumber) lfirst_int(cell),
								  GetUserId(), ACL_SELECT) != ACLCHECK_OK)
			return false;
		names = lappend(
			names,
			makeString(pstrdup(NameStr(TupleDescAttr(descriptor, lfirst_int(cell) - 1)->attname))));
	}
	if (names == NIL || !quotes_only(statement, names))
		return false;
	statement->query = select_columns(statement->relation, names);
	statement->relation = NULL;
	statement->attlist = NIL;
	command->table = RelationGetRelid(table);
	return true;
}

static bool
rewrite(Command *command)
{
	Relation table;
	bool ours;

	if (command->statement->relation == NULL)
		return true;
	table = table_openrv(command->statement->relation, AccessShareLock);
	ours = rewrite_table_form(command, table);
	table_close(table, NoLock);
	return ours;
}

/*
 * A file is written by running the command TO STDOUT.  Anything that the server would refuse goes
 * to it unchanged.  A hook after ours must see the command as it was given: it may guard files, or
 * keep the table's rows somewhere else.
 */
static bool
is_candidate(const Node *node)
{
	const CopyStmt *statement = (const CopyStmt *) node;

	if (!IsA(node, CopyStmt) || statement->is_from || statement->is_program ||
		statement->whereClause != NULL || !settings.enable_copy || jit_above_cost < 0 ||
		!jit_expressions || whereToSendOutput != DestRemote || IsInParallelMode() ||
		!provider_is_active())
		return false;
	if (next_utility_hook != NULL)
		return statement->filename == NULL && statement->relation == NULL;
	return statement->filename == NULL ||
		   (is_absolute_path(statement->filename) &&
			has_privs_of_role(GetUserId(), ROLE_PG_WRITE_SERVER_FILES));
}

/*
 * A table is copied in the order of its pages, and without touching its indexes, which the planner
 * would open and lock whatever it then chose.
 */
static PlannedStmt *
plan_table_scan(const Query *query, Oid table)
{
	PlannedStmt *plan = makeNode(PlannedStmt);
	SeqScan *scan = makeNode(SeqScan);
	Relation relation = table_open(table, NoLock);

	scan->scan.scanrelid = 1;
	scan->scan.plan.targetlist = query->targetList;
	scan->scan.plan.plan_rows = Max(relation->rd_rel->reltuples, 1);
	scan->scan.plan.total_cost = RelationGetNumberOfBlocks(relation);
	table_close(relation, NoLock);

	plan->commandType = CMD_SELECT;
	plan->queryId = query->queryId;
	plan->canSetTag = true;
	plan->planTree = (Plan *) scan;
	plan->relationOids = list_make1_oid(table);
	plan->jitFlags = PGJIT_PERFORM | PGJIT_EXPR | (jit_tuple_deforming ? PGJIT_DEFORM : 0);
	plan->stmt_location = query->stmt_location;
	plan->stmt_len = query->stmt_len;
	plan_takes_only_table(plan, query);
	return plan;
}

static PlannedStmt *
plan_query(Query *query, const char *text, int options, ParamListInfo parameters)
{
	if (current != NULL && OidIsValid(current->table) && !current->planned)
	{
		current->planned = true;
		if (list_length(query->rtable) == 1 &&
			linitial_node(RangeTblEntry, query->rtable)->relid == current->table &&
			linitial_node(RangeTblEntry, query->rtable)->securityQuals == NIL)
			return plan_table_scan(query, current->table);
	}
	return (next_planner_hook != NULL ? next_planner_hook : standard_planner)(query, text, options,
																			  parameters);
}

DestReceiver *
copy_command_receiver(QueryDesc *query)
{
	static const int columns[] = {PROGRESS_COPY_COMMAND, PROGRESS_COPY_TYPE,
								  PROGRESS_COPY_BYTES_PROCESSED};
	Execution *execution;
	MemoryContext caller;
	DestReceiver *receiver;

	if (current == NULL || current->started || nested > 0 || query->dest->mydest != DestCopyOut)
		return query->dest;
	current->started = true;

	/* The query form reports no table. */
	if (OidIsValid(current->table) && MyBEEntry != NULL)
	{
		int64 values[lengthof(columns)];

		for (int i = 0; i < lengthof(columns); i++)
			values[i] = MyBEEntry->st_progress_param[columns[i]];
		pgstat_progress_start_command(PROGRESS_COMMAND_COPY, current->table);
		pgstat_progress_update_multi_param(lengthof(columns), columns, values);
	}

	caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	execution = execution_find(query->estate);
	if (execution == NULL)
		execution = execution_begin(query->estate, false);
	receiver = copy_receiver(execution, query, current->statement, copy_send_row);
	MemoryContextSwitchTo(caller);
	return receiver != NULL ? receiver : query->dest;
}

/* A utility hook's arguments. */
typedef struct Utility
{
	PlannedStmt *plan;
	const char *text;
	bool read_only;
	ProcessUtilityContext context;
	ParamListInfo parameters;
	QueryEnvironment *environment;
	DestReceiver *dest;
	QueryCompletion *completion;
} Utility;

static void
pass_on(const Utility *call)
{
	(next_utility_hook != NULL ? next_utility_hook : standard_ProcessUtility)(
		call->plan, call->text, call->read_only, call->context, call->parameters, call->environment,
		call->dest, call->completion);
}

static void
run_nested(const Utility *call)
{
	nested++;
	PG_TRY();
	{
		pass_on(call);
	}
	PG_FINALLY();
	{
		nested--;
	}
	PG_END_TRY();
}

static void
run_compiled(const Utility *call, Command *command)
{
	const char *path = command->statement->filename;

	command->statement->filename = NULL;
	if (path != NULL)
		copy_file_begin(path);
	current = command;
	PG_TRY();
	{
		pass_on(call);
	}
	PG_FINALLY();
	{
		current = NULL;
		if (path != NULL)
			copy_file_end();
	}
	PG_END_TRY();
}

static void
process_utility(PlannedStmt *plan, const char *text, bool read_only, ProcessUtilityContext context,
				ParamListInfo parameters, QueryEnvironment *environment, DestReceiver *dest,
				QueryCompletion *completion)
{
	Utility call = {plan, text, read_only, context, parameters, environment, dest, completion};

	if (current != NULL)
	{
		run_nested(&call);
		return;
	}
	if (is_candidate(plan->utilityStmt))
	{
		PlannedStmt *copy = copyObjectImpl(plan);
		Command command = {.statement = (CopyStmt *) copy->utilityStmt};

		if (rewrite(&command))
		{
			call.plan = copy;
			run_compiled(&call, &command);
			return;
		}
	}
	pass_on(&call);
}

void
copy_command_install(void)
{
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
	next_planner_hook = planner_hook;
	planner_hook = plan_query;
}

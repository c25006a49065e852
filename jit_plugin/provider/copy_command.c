#include "copy_command.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_authid_d.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "attach.h"
#include "copy_file.h"
#include "jit_plugin/base/settings.h"
#include "jit_plugin/drivers/copy.h"

/* A smaller table is copied in less time than it takes to plan a query. */
#define LEAST_PAGES 64

typedef struct Command
{
	CopyStmt *statement; /* as the server is to run it */
	Oid table;			 /* if it was a COPY of a table */
	int settings_level;	 /* at which planning was constrained, or 0 */
	bool started;
} Command;

static ProcessUtility_hook_type next_utility_hook;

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
		names = lappend(
			names,
			makeString(pstrdup(NameStr(TupleDescAttr(descriptor, lfirst_int(cell) - 1)->attname))));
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
 * to it unchanged, and so does every file if a hook after ours might have wanted to see its name.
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
	return statement->filename == NULL ||
		   (next_utility_hook == NULL && is_absolute_path(statement->filename) &&
			has_privs_of_role(GetUserId(), ROLE_PG_WRITE_SERVER_FILES));
}

/* A table is copied in the order of its pages, so its query must be a serial sequential scan. */
static int
constrain_planner(void)
{
	static const char *const constraints[][2] = {{"enable_seqscan", "on"},
												 {"enable_indexscan", "off"},
												 {"enable_indexonlyscan", "off"},
												 {"enable_bitmapscan", "off"},
												 {"max_parallel_workers_per_gather", "0"}};
	int level = NewGUCNestLevel();

	for (int i = 0; i < lengthof(constraints); i++)
		(void) set_config_option(constraints[i][0], constraints[i][1], PGC_USERSET, PGC_S_SESSION,
								 GUC_ACTION_SAVE, true, 0, false);
	return level;
}

static void
release_planner(Command *command)
{
	if (command->settings_level != 0)
		AtEOXact_GUC(true, command->settings_level);
	command->settings_level = 0;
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
	release_planner(current);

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

static void
process_utility(PlannedStmt *plan, const char *text, bool read_only, ProcessUtilityContext context,
				ParamListInfo parameters, QueryEnvironment *environment, DestReceiver *dest,
				QueryCompletion *completion)
{
	ProcessUtility_hook_type next =
		next_utility_hook != NULL ? next_utility_hook : standard_ProcessUtility;
	const char *volatile path = NULL;
	bool is_nested = current != NULL;
	Command command = {0};
	PlannedStmt *volatile chosen = plan;

	if (!is_nested && is_candidate(plan->utilityStmt))
	{
		PlannedStmt *copy = copyObjectImpl(plan);

		command.statement = (CopyStmt *) copy->utilityStmt;
		if (rewrite(&command))
			chosen = copy;
	}
	if (chosen == plan && !is_nested)
	{
		next(plan, text, read_only, context, parameters, environment, dest, completion);
		return;
	}

	if (is_nested)
		nested++;
	else
	{
		if (OidIsValid(command.table))
			command.settings_level = constrain_planner();
		path = command.statement->filename;
		command.statement->filename = NULL;
		if (path != NULL)
			copy_file_begin(path);
		current = &command;
	}
	PG_TRY();
	{
		next(chosen, text, read_only, context, parameters, environment, dest, completion);
		release_planner(&command);
	}
	PG_FINALLY();
	{
		if (is_nested)
			nested--;
		else
			current = NULL;
		if (path != NULL)
			copy_file_end();
	}
	PG_END_TRY();
}

void
copy_command_install(void)
{
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
}

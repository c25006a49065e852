/*
 * The server runs a utility statement as it always does, or, under EXPLAIN, starts its plan.  Three
 * are done here: DECLARE, which would not run its query; REFRESH, which EXPLAIN does not plan; and
 * COPY, whose rows must go nowhere.
 */
#include "statements.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_type_d.h"
#include "commands/prepare.h"
#include "commands/tablecmds.h"
#include "funcapi.h"
#include "optimizer/optimizer.h"
#include "parser/parse_expr.h"
#include "rewrite/prs2lock.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "jit_plugin/provider/copy_command.h"
#include "jit_plugin/provider/copy_run.h"

static bool
can_be_inspected(const Node *node, bool runs)
{
	switch (nodeTag(node))
	{
		case T_SelectStmt:
		case T_InsertStmt:
		case T_UpdateStmt:
		case T_DeleteStmt:
		case T_MergeStmt:
		case T_ExecuteStmt:
		case T_DeclareCursorStmt:
		case T_CreateTableAsStmt:
		case T_RefreshMatViewStmt:
			return true;
		case T_CopyStmt:
			return !((const CopyStmt *) node)->is_from;
		case T_CallStmt:
		case T_DoStmt:
			return runs;
		default:
			return false;
	}
}

static RawStmt *
parse(const char *text, bool runs)
{
	List *parsed = pg_parse_query(text);

	if (list_length(parsed) != 1 || !can_be_inspected(linitial_node(RawStmt, parsed)->stmt, runs))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("query must be one SELECT, INSERT, UPDATE, DELETE, MERGE, EXECUTE, DECLARE, "
					"CREATE TABLE AS, REFRESH MATERIALIZED VIEW%s COPY TO",
					runs ? ", CALL, DO or" : " or")));
	return linitial(parsed);
}

/*
 * A quoted literal has whatever type the statement needs, like a value that a driver sends.
 * A null is read too, since the type may be a domain that forbids it.
 */
static Datum
value_of_literal(const char *literal, Oid type)
{
	Oid function;
	Oid argument;

	getTypeInputInfo(type, &function, &argument);
	return OidInputFunctionCall(function, (char *) literal, argument, -1);
}

Statement
statement_read(FunctionCallInfo fcinfo, int first_value, bool runs)
{
	Statement statement = {.text = text_to_cstring(PG_GETARG_TEXT_PP(0))};
	RawStmt *raw = parse(statement.text, runs);
	Datum *values = NULL;
	Oid *given = NULL;
	bool *nulls = NULL;
	int nvalues = PG_NARGS() > first_value
					  ? extract_variadic_args(fcinfo, first_value, false, &values, &given, &nulls)
					  : 0;
	int count = nvalues = Max(nvalues, 0);
	Oid *types = palloc(sizeof(Oid) * count);

	for (int i = 0; i < count; i++)
		types[i] = given[i] != UNKNOWNOID ? given[i] : InvalidOid;
	statement.queries = pg_analyze_and_rewrite_varparams(raw, statement.text, &types, &count, NULL);
	if (count > nvalues)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_PARAMETER),
						errmsg("query has no value for parameter $%d", nvalues + 1),
						errhint("Give the values to specjit.%s, after the %s.",
								runs ? "explain_with()" : "ir_with()", runs ? "query" : "stage")));

	statement.parameters = count > 0 ? makeParamList(count) : NULL;
	for (int i = 0; i < count; i++)
	{
		ParamExternData *parameter = &statement.parameters->params[i];

		*parameter =
			(ParamExternData) {.isnull = nulls[i], .pflags = PARAM_FLAG_CONST, .ptype = types[i]};
		if (given[i] == UNKNOWNOID)
			parameter->value =
				value_of_literal(nulls[i] ? NULL : DatumGetCString(values[i]), types[i]);
		else
			parameter->value = values[i];
	}
	return statement;
}

/* The EXECUTE that the statement is, or that fills its table.  Otherwise NULL. */
static const ExecuteStmt *
execute_in(const Statement *statement)
{
	const Node *node =
		statement->queries != NIL ? linitial_node(Query, statement->queries)->utilityStmt : NULL;

	if (node != NULL && IsA(node, CreateTableAsStmt))
		node = castNode(Query, ((const CreateTableAsStmt *) node)->query)->utilityStmt;
	return node != NULL && IsA(node, ExecuteStmt) ? (const ExecuteStmt *) node : NULL;
}

const char *
statement_planned_text(const Statement *statement)
{
	const ExecuteStmt *execute = execute_in(statement);

	if (execute == NULL)
		return statement->text;
	return pstrdup(FetchPreparedStatement(execute->name, true)->plansource->query_string);
}

/* A cursor can scroll unless it is told not to, if its plan happens to allow that. */
static int
flags_for(const PlannedStmt *plan, int cursor_options)
{
	bool scrolls =
		(cursor_options & CURSOR_OPT_SCROLL) ||
		((cursor_options & CURSOR_OPT_FAST_PLAN) && !(cursor_options & CURSOR_OPT_NO_SCROLL) &&
		 plan->rowMarks == NIL && ExecSupportsBackwardScan(plan->planTree));

	return scrolls ? EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD : 0;
}

static void
run_query(const Statement *statement, Query *query, int cursor_options, bool runs)
{
	PlannedStmt *plan = pg_plan_query(query, statement->text, cursor_options,
									  statement->parameters PLAN_WITHOUT_EXPLAIN);
	QueryDesc *started =
		CreateQueryDesc(plan, statement->text, GetActiveSnapshot(), InvalidSnapshot, None_Receiver,
						statement->parameters, NULL, 0);

	ExecutorStart(started, flags_for(plan, cursor_options) | (runs ? 0 : EXEC_FLAG_EXPLAIN_ONLY));
	if (runs)
	{
		ExecutorRun(started, ForwardScanDirection, 0 EXECUTOR_RUN_ONCE);
		ExecutorFinish(started);
	}
	ExecutorEnd(started);
	FreeQueryDesc(started);
}

static void
run_queries(const Statement *statement, const List *queries, int cursor_options, bool runs)
{
	ListCell *cell;

	foreach(cell, queries)
	{
		if (lfirst_node(Query, cell)->commandType == CMD_UTILITY)
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("cannot inspect a query that leads to a utility statement")));
		CommandCounterIncrement();
		/* The last query may have left a cursor open on its snapshot. */
		PushCopiedSnapshot(GetActiveSnapshot());
		UpdateActiveSnapshotCommandId();
		run_query(statement, lfirst(cell), cursor_options, runs);
		PopActiveSnapshot();
	}
}

static PlannedStmt *
plan_utility(Node *node)
{
	PlannedStmt *plan = makeNode(PlannedStmt);

	plan->commandType = CMD_UTILITY;
	plan->canSetTag = true;
	plan->utilityStmt = node;
	return plan;
}

static void
run_utility(const Statement *statement, Node *node)
{
	ProcessUtility(plan_utility(node), statement->text, false, PROCESS_UTILITY_QUERY,
				   statement->parameters, NULL, None_Receiver, NULL);
}

/* EXPLAIN evaluates them, to plan for their values. */
static void
check_arguments(const Statement *statement)
{
	const ExecuteStmt *execute = execute_in(statement);
	ParseState *state = make_parsestate(NULL);
	ListCell *cell;

	state->p_sourcetext = statement->text;
	foreach(cell, execute != NULL ? execute->params : NIL)
	{
		if (contain_volatile_functions(
				transformExpr(state, copyObjectImpl(lfirst(cell)), EXPR_KIND_EXECUTE_PARAMETER)))
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("cannot plan for a volatile argument without running it")));
	}
	free_parsestate(state);
}

static void
start_utility(const Statement *statement, Query *query)
{
	ExplainStmt *explain = makeNode(ExplainStmt);

	check_arguments(statement);
	explain->query = (Node *) query;
	run_utility(statement, (Node *) explain);
}

static List *
queries_of_view(const RangeVar *name)
{
	Oid id = RangeVarGetRelidExtended(name, AccessShareLock, 0, RangeVarCallbackOwnsRelation, NULL);
	Relation view = table_open(id, NoLock);
	Query *query;

	if (view->rd_rel->relkind != RELKIND_MATVIEW)
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("\"%s\" is not a materialized view", RelationGetRelationName(view))));
	query = copyObjectImpl(linitial(view->rd_rules->rules[0]->actions));
	table_close(view, NoLock);
	AcquireRewriteLocks(query, true, false);
	return QueryRewrite(query);
}

static List *
queries_of_copy(const Statement *statement, Node *node)
{
	RawStmt *raw = makeNode(RawStmt);
	List *queries;
	const Query *query;

	raw->stmt = node;
	queries = pg_analyze_and_rewrite_fixedparams(raw, statement->text, NULL, 0, NULL);
	query = list_length(queries) == 1 ? linitial(queries) : NULL;
	if (query == NULL || (query->commandType != CMD_SELECT && query->returningList == NIL))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("COPY query must be one SELECT, or one statement with RETURNING")));
	return queries;
}

/* Where the server would write the rows, the query's own plan still has its kernels. */
static const char *
run_copy(const Statement *statement, const CopyStmt *copy, bool runs)
{
	CopyStmt *discarding = copyObjectImpl(copy);
	const char *reason = copy_command_obstacle(copy, runs);
	uint64 rows;

	discarding->filename = DEVNULL;
	if (reason == NULL)
		reason = copy_run(plan_utility((Node *) discarding), statement->text, NULL, runs, &rows);
	if (reason != NULL && discarding->query != NULL)
		run_queries(statement, queries_of_copy(statement, discarding->query),
					CURSOR_OPT_PARALLEL_OK, runs);
	return reason;
}

const char *
statement_run(const Statement *statement, bool runs)
{
	Query *query = statement->queries != NIL ? linitial(statement->queries) : NULL;
	Node *node = list_length(statement->queries) == 1 ? query->utilityStmt : NULL;

	if (node == NULL || IsA(node, NotifyStmt))
		run_queries(statement, statement->queries, CURSOR_OPT_PARALLEL_OK, runs);
	else if (IsA(node, CopyStmt))
		return run_copy(statement, (CopyStmt *) node, runs);
	else if (IsA(node, DeclareCursorStmt))
		run_queries(statement, QueryRewrite(castNode(Query, ((DeclareCursorStmt *) node)->query)),
					((DeclareCursorStmt *) node)->options, runs);
	else if (runs)
		run_utility(statement, node);
	else if (IsA(node, RefreshMatViewStmt))
		run_queries(statement, queries_of_view(((RefreshMatViewStmt *) node)->relation),
					CURSOR_OPT_PARALLEL_OK, false);
	else
		start_utility(statement, query);
	return NULL;
}

/*
 * The steps of a COPY TO.  They are taken in the order of the server's DoCopy, and each check is
 * made by the server's own function, so that a command with several faults gets the same error, and
 * hooks on privileges, the planner and the executor see the same calls.  A name is looked up once,
 * and all that follows uses what was found and locked.
 */
#include "copy_run.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "copy_writer.h"
#include "inspect/watch.h"
#include "ir_templates/server/copy.h"
#include "ir_templates/server/scans.h"
#include "jit_plugin/pipeline/cut.h"

#define CACHE_LINE 64

typedef struct Copy
{
	DestReceiver receiver; /* of a query's rows; first, so that it can be cast to the whole */
	PlannedStmt *plan;
	bool runs;
	const CopyStmt *statement;
	ParseState *parse_state;
	CopyFormatOptions options;
	QueryDesc *query;
	CopyWriter writer;
	CopyStream stream;
} Copy;

/* Opens the destination, and sends what comes before the rows.  For a query, "table" is NULL. */
static void
begin_output(Copy *copy, Relation table, TupleDesc descriptor, List *attnos)
{
	List *quoted = copy->options.force_quote != NIL
					   ? CopyGetAttnums(descriptor, table, copy->options.force_quote)
					   : NIL;

	Assert(list_difference_int(quoted, attnos) == NIL);
	copy_stream_open(&copy->stream, copy->statement->filename,
					 table != NULL ? RelationGetRelid(table) : InvalidOid, list_length(attnos),
					 COPY_IS_BINARY(&copy->options));
	copy_writer_begin(&copy->writer, &copy->stream, descriptor, attnos, quoted, &copy->options);
}

static void
finish_output(Copy *copy)
{
	copy_writer_finish(&copy->writer);
	copy_stream_finish(&copy->stream);
}

static void
check_privileges(Copy *copy, Relation table, const List *attnos)
{
	ParseNamespaceItem *item = addRangeTableEntryForRelation(copy->parse_state, table,
															 AccessShareLock, NULL, false, false);
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach(cell, attnos)
		columns = bms_add_member(columns, lfirst_int(cell) - FirstLowInvalidHeapAttributeNumber);
	check_select_privilege(copy->parse_state, item, columns);
}

/*
 * A heap page fills from its end, so the next row is most often just below this one, and about as
 * long. The processor does not foresee that, as it reads each row upwards.  A wrong guess does no
 * harm.
 */
static inline void
prefetch_next_row(const TupleTableSlot *slot)
{
	const HeapTupleData *tuple;

	if (!TTS_IS_BUFFERTUPLE(slot))
		return;
	tuple = ((const HeapTupleTableSlot *) slot)->tuple;
	for (size_t below = CACHE_LINE; below < tuple->t_len + 2 * CACHE_LINE; below += CACHE_LINE)
		__builtin_prefetch((const char *) tuple->t_data - below);
}

static void
scan_table(Copy *copy, Relation table)
{
	EState *estate = CreateExecutorState();
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	Execution *execution;
	PlanState *scan;
	TupleTableSlot *row;

	estate->es_plannedstmt = copy->plan;
	estate->es_snapshot = GetActiveSnapshot();
	estate->es_jit_flags = PGJIT_PERFORM | PGJIT_EXPR | (jit_tuple_deforming ? PGJIT_DEFORM : 0);
	execution = execution_begin(estate, copy->runs ? watch_intent() : TO_LIST);
	scan = lone_scan_begin(estate, table);
	copy->writer.encoding.is_direct = true;
	cut_hook(execution, scan, NULL, encode_create(execution, scan, &copy->writer.encoding));
	for (row = copy->runs ? ExecProcNode(scan) : NULL; !TupIsNull(row); row = ExecProcNode(scan))
	{
		prefetch_next_row(row);
		copy_writer_row(&copy->writer, row);
	}
	watch_show(execution, copy->parse_state->p_sourcetext);
	MemoryContextSwitchTo(caller);
	lone_scan_end(scan);
	FreeExecutorState(estate);
}

static const char *
reason_to_decline_table(Relation table)
{
	if (table->rd_rel->relkind != RELKIND_RELATION)
		return "the relation is not an ordinary table";
	if (check_enable_rls(RelationGetRelid(table), InvalidOid, true) == RLS_ENABLED)
		return "the table has row security";
	return NULL;
}

static const char *
copy_table(Copy *copy)
{
	Relation table = table_openrv(copy->statement->relation, AccessShareLock);
	const char *reason = reason_to_decline_table(table);
	List *attnos;

	/*
	 * The name may mean another table by the time that the server looks it up.  With our lock gone
	 * nothing is left of this one, and it is as if the command had arrived a moment later.
	 */
	if (reason != NULL)
	{
		table_close(table, AccessShareLock);
		return reason;
	}
	attnos = CopyGetAttnums(RelationGetDescr(table), table, copy->statement->attlist);
	check_privileges(copy, table, attnos);
	ProcessCopyOptions(copy->parse_state, &copy->options, false, copy->statement->options);

	begin_output(copy, table, RelationGetDescr(table), attnos);
	scan_table(copy, table);
	finish_output(copy);
	copy_stream_close(&copy->stream);
	table_close(table, NoLock);
	return NULL;
}

/*
 * By now our executor hook has cut the plan into pipelines, if it is going to.  Otherwise there is
 * one, from the top node.  Another library's hook may have put its own receiver in front of ours.
 */
static void
start_receiving(DestReceiver *receiver, int operation, TupleDesc descriptor)
{
	Copy *copy = (Copy *) receiver;
	EState *estate = copy->query->estate;
	PlanState *top = copy->query->planstate;

	copy->writer.encoding.is_direct = copy->query->dest == receiver;
	copy->writer.processed = operation == CMD_SELECT ? &estate->es_processed : NULL;
	if (execution_find(estate) == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
		Execution *execution = execution_begin(estate, watch_intent());

		resume_from(execution, top, copy_sink(execution, copy->query));
		MemoryContextSwitchTo(caller);
	}
}

struct Part *
copy_sink(Execution *execution, const QueryDesc *query)
{
	Copy *copy = (Copy *) query->dest;

	if (query->dest == NULL || query->dest->rStartup != start_receiving || copy->query != query)
		return NULL;
	return encode_create(execution, query->planstate, &copy->writer.encoding);
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	copy_writer_row(&((Copy *) receiver)->writer, slot);
	return true;
}

static void
do_nothing(DestReceiver *receiver)
{
}

/* NULL unless the rules leave one query that returns rows.  The server refuses anything else. */
static Query *
analyze_query(const Copy *copy)
{
	RawStmt *raw = makeNode(RawStmt);
	List *queries;
	Query *query;

	raw->stmt = copyObjectImpl(copy->statement->query);
	raw->stmt_location = copy->plan->stmt_location;
	raw->stmt_len = copy->plan->stmt_len;
	queries =
		pg_analyze_and_rewrite_fixedparams(raw, copy->parse_state->p_sourcetext, NULL, 0, NULL);
	if (list_length(queries) != 1)
		return NULL;
	query = linitial_node(Query, queries);
	return query->commandType == CMD_SELECT || query->returningList != NIL ? query : NULL;
}

/* The query sees what earlier commands of the transaction have written. */
static void
start_query(Copy *copy, Query *query)
{
	const char *text = copy->parse_state->p_sourcetext;
	PlannedStmt *plan =
		pg_plan_query(query, text, CURSOR_OPT_PARALLEL_OK, NULL PLAN_WITHOUT_EXPLAIN);

	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	copy->receiver =
		(DestReceiver) {receive_row, start_receiving, do_nothing, do_nothing, DestCopyOut};
	copy->query = CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot, &copy->receiver,
								  NULL, NULL, 0);
	ExecutorStart(copy->query, copy->runs ? 0 : EXEC_FLAG_EXPLAIN_ONLY);
}

static void
end_query(Copy *copy)
{
	if (copy->runs)
		ExecutorFinish(copy->query);
	ExecutorEnd(copy->query);
	FreeQueryDesc(copy->query);
	PopActiveSnapshot();
}

static const char *
copy_query(Copy *copy)
{
	TupleDesc descriptor;
	Query *query;

	ProcessCopyOptions(copy->parse_state, &copy->options, false, copy->statement->options);
	query = analyze_query(copy);
	if (query == NULL)
		return "the statement is not one query that returns rows";
	start_query(copy, query);
	descriptor = copy->query->tupDesc;

	begin_output(copy, NULL, descriptor,
				 CopyGetAttnums(descriptor, NULL, copy->statement->attlist));
	if (copy->runs)
		ExecutorRun(copy->query, ForwardScanDirection, 0 EXECUTOR_RUN_ONCE);
	finish_output(copy);
	end_query(copy);
	copy_stream_close(&copy->stream);
	return NULL;
}

const char *
copy_run(PlannedStmt *plan, const char *text, QueryEnvironment *environment, bool runs,
		 uint64 *rows)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "specjit COPY", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	Copy *copy = palloc0(sizeof(Copy));
	const char *volatile reason = NULL;

	copy->plan = plan;
	copy->runs = runs;
	copy->statement = castNode(CopyStmt, plan->utilityStmt);
	copy->parse_state = make_parsestate(NULL);
	copy->parse_state->p_sourcetext = text;
	copy->parse_state->p_queryEnv = environment;
	PG_TRY();
	{
		reason = copy->statement->relation != NULL ? copy_table(copy) : copy_query(copy);
	}
	PG_CATCH();
	{
		copy_stream_abandon(&copy->stream);
		PG_RE_THROW();
	}
	PG_END_TRY();
	*rows = copy->stream.rows;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return reason;
}

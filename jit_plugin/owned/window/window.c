/*
 * Taking over a WindowAgg node, and its loop over the rows of each partition.  The server still
 * starts, rescans, explains and ends the node.  A window whose offsets it would refuse is left to
 * it, so the error is its own.
 */
#include "internal.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "ir_templates/server/catalog.h"
#include "ir_templates/server/windows.h"
#include "jit_plugin/lower/facts.h"
#include "jit_plugin/sites/expression.h"

/* What a greater offset does, where a position would overflow, depends on the server's release. */
#define MOST_OFFSET (INT64CONST(1) << 60)

static const SiteType window_site = {"window", NULL, 1};

Argument
argument_of(ExprState *state)
{
	const Expr *expr = state != NULL ? state->expr : NULL;
	const Var *var;

	while (expr != NULL && IsA(expr, RelabelType))
		expr = ((const RelabelType *) expr)->arg;
	var = (const Var *) expr;
	return (Argument) {state,
					   var != NULL && IsA(var, Var) && var->varattno > 0 ? var->varattno - 1 : -1};
}

/* False if it is one that the server should be left to refuse. */
static bool
find_offset(Window *window, Edge *edge, ExprState *offset, bool precedes)
{
	bool isnull;
	int16 length;
	bool byval;

	if (offset == NULL)
		return true;
	edge->offset = ExecEvalExprSwitchContext(offset, window->node->ss.ps.ps_ExprContext, &isnull);
	if (isnull)
		return false;
	if (window->options & FRAMEOPTION_RANGE)
	{
		get_typlenbyval(exprType((Node *) offset->expr), &length, &byval);
		edge->offset = datumCopy(edge->offset, byval, length);
		return true;
	}
	edge->rows = precedes ? -DatumGetInt64(edge->offset) : DatumGetInt64(edge->offset);
	return edge->offset <= (Datum) MOST_OFFSET;
}

/* The server's rescan sets "all_first" again. */
static pg_noinline bool
begin_scan(Window *window)
{
	WindowAggState *node = window->node;

	if (!find_offset(window, &window->head, node->startOffset,
					 window->options & FRAMEOPTION_START_OFFSET_PRECEDING) ||
		!find_offset(window, &window->tail, node->endOffset,
					 window->options & FRAMEOPTION_END_OFFSET_PRECEDING))
		return false;
	node->all_first = false;
	window->has_next = false;
	begin_partition(window);
	return true;
}

static pg_noinline TupleTableSlot *
leave_to_server(Window *window)
{
	window_forget_storage(window->node);
	if (window->site != NULL)
		site_decline(window->site, "an offset of the frame is NULL, negative or huge");
	node_unhook(&window->hook);
	return window->hook.original(window->hook.node);
}

/* Once a run condition has failed, the rest of the partition is read at once. */
static inline bool
next_row(Window *window)
{
	WindowAggState *node = window->node;

	if (unlikely(node->status != WINDOWAGG_RUN))
		read_rows(window, WHOLE_PARTITION);
	if (likely(has_row(window, ++window->current)))
	{
		if (window->order_keys != NULL &&
			starts_group(rows_at(&window->rows, &window->reader, window->current)))
		{
			window->group++;
			window->group_start = window->current;
		}
		return true;
	}
	if (!window->has_next)
		return false;
	begin_partition(window);
	node->status = WINDOWAGG_RUN;
	return true;
}

/* The server keeps these edges up to date whether or not anything asks, which reads rows too. */
static inline bool
walks_head(const Window *window)
{
	return !(window->options & FRAMEOPTION_ROWS) && (window->options & FRAMEOPTION_START_OFFSET);
}

static inline bool
walks_tail(const Window *window)
{
	return !(window->options & (FRAMEOPTION_ROWS | FRAMEOPTION_END_UNBOUNDED_FOLLOWING)) &&
		   window->plan->ordNumCols > 0;
}

static void
release_rows(Window *window)
{
	bool is_running = window->node->status == WINDOWAGG_RUN;
	int64 needed = is_running ? functions_need(window, window->current) : window->current;

	if (is_running && window->aggregates != NIL)
		needed =
			Min(needed, window->options & FRAMEOPTION_START_UNBOUNDED_PRECEDING ? window->upto
																				: window->base);
	if (walks_head(window))
		needed = Min(needed, window->head.position);
	if (walks_tail(window))
		needed = Min(needed, window->tail.position);
	rows_release(&window->rows, needed);
}

static pg_noinline void
explain_storage(Window *window)
{
	MemoryContext caller = MemoryContextSwitchTo(window->node->ss.ps.state->es_query_cxt);

	window_explain_storage(window->node, window->node->ss.ss_ScanTupleSlot,
						   window->rows.has_spilled);
	window->is_explained = true;
	window->explained_disk = window->rows.has_spilled;
	MemoryContextSwitchTo(caller);
}

static inline TupleTableSlot *
project(Window *window)
{
	WindowAggState *node = window->node;
	ExprContext *econtext = node->ss.ps.ps_ExprContext;

	reset_if_used(econtext->ecxt_per_tuple_memory);
	if (likely(node->status == WINDOWAGG_RUN))
	{
		if (window->functions != NIL)
			functions_evaluate(window);
		if (window->aggregates != NIL)
			aggregates_evaluate(window);
	}
	if (walks_head(window))
		(void) frame_head(window);
	if (walks_tail(window))
		(void) frame_tail(window);
	if (unlikely(window->rows.oldest_end <= window->current))
		release_rows(window);
	econtext->ecxt_outertuple = store_minimal_tuple(
		rows_at(&window->rows, &window->reader, window->current), node->ss.ss_ScanTupleSlot);
	if (unlikely(window->site != NULL))
		window->site->rows++;
	if (unlikely(node->ss.ps.instrument != NULL) &&
		(!window->is_explained || window->explained_disk != window->rows.has_spilled))
		explain_storage(window);
	return ExecProject(node->ss.ps.ps_ProjInfo);
}

/* The rest of the partition has NULL for its results, and only the top window drops those rows. */
static void
stop_running(WindowAggState *node)
{
	ExprContext *econtext = node->ss.ps.ps_ExprContext;

	if (!node->use_pass_through)
	{
		node->status = WINDOWAGG_DONE;
		return;
	}
	node->status = node->top_window ? WINDOWAGG_PASSTHROUGH_STRICT : WINDOWAGG_PASSTHROUGH;
	memset(econtext->ecxt_aggvalues, 0, node->numfuncs * sizeof(Datum));
	memset(econtext->ecxt_aggnulls, true, node->numfuncs * sizeof(bool));
}

static inline bool
is_returned(WindowAggState *node, TupleTableSlot *row)
{
	ExprContext *econtext = node->ss.ps.ps_ExprContext;

	econtext->ecxt_scantuple = row;
	if (node->status == WINDOWAGG_RUN && !ExecQual(node->runcondition, econtext))
		stop_running(node);
	if (unlikely(node->status != WINDOWAGG_RUN))
		return node->status == WINDOWAGG_PASSTHROUGH;
	if (ExecQual(node->ss.ps.qual, econtext))
		return true;
	InstrCountFiltered1(node, 1);
	return false;
}

static TupleTableSlot *
run(PlanState *plain)
{
	Window *window = hook_owner(plain, RANK_OWN);
	WindowAggState *node = window->node;

	while (node->status != WINDOWAGG_DONE)
	{
		TupleTableSlot *row;
		bool is_first = node->all_first;

		CHECK_FOR_INTERRUPTS();
		if (unlikely(is_first) && !begin_scan(window))
			return leave_to_server(window);
		if (is_first ? window->start == window->end : !next_row(window))
			break;
		row = project(window);
		if (is_returned(node, row))
			return row;
	}
	node->status = WINDOWAGG_DONE;
	return NULL;
}

/* NULL if any is of a type whose "=" might raise an error, or do anything else. */
static WindowKey *
describe_window_keys(int count, const AttrNumber *columns, const Oid *operators,
					 const Oid *collations)
{
	WindowKey *keys = palloc(count * sizeof(WindowKey));

	for (int i = 0; i < count; i++)
	{
		Oid equal = is_built_in(operators[i]) ? get_opcode(operators[i]) : InvalidOid;
		const SqlType *type = sql_type_of_function(equal);
		Equality exact = type_by_equality(equal, collations[i])->equality;

		if (!OidIsValid(equal) || type->equal != equal ||
			((type->traits & TYPE_COLLATED) && !OidIsValid(collations[i])))
			return NULL;
		keys[i] = (WindowKey) {.column = columns[i] - 1,
							   .type = type,
							   .bytes_decide = exact == EQUAL_INT || exact == EQUAL_BYTES ||
											   exact == EQUAL_UUID,
							   .collation = collations[i]};
		fmgr_info(equal, &keys[i].equal);
	}
	return keys;
}

static bool
types_exist(const WindowFunc *function)
{
	bool exist = type_exists(function->wintype);

	for (int i = 0; exist && i < list_length(function->args); i++)
		exist = type_exists(exprType(list_nth(function->args, i)));
	return exist;
}

/* Equal calls share a number, and the numbers are in the order of the list. */
static const char *
describe_functions(Window *window, List **states, bool *needs_peers)
{
	ListCell *cell;

	foreach(cell, window->node->funcs)
	{
		WindowFuncExprState *state = lfirst(cell);
		void *made;

		if (state->wfuncno < list_length(*states))
			continue;
		*states = lappend(*states, state);
		if (!types_exist(state->wfunc))
			return "a type has been dropped since the query started";
		if (has_null_treatment(state->wfunc))
			return "a function has IGNORE NULLS or RESPECT NULLS";
		made = state->wfunc->winagg ? (void *) aggregate_create(window, state)
									: (void *) function_create(window, state);
		if (made == NULL)
			return "it has nth_value, or a function or aggregate that is not built in";
		if (state->wfunc->winagg)
			window->aggregates = lappend(window->aggregates, made);
		else
			window->functions = lappend(window->functions, made);
		*needs_peers |= !state->wfunc->winagg && function_needs_peers(made);
	}
	return NULL;
}

static bool
is_users(Oid function, void *unused)
{
	return !is_built_in(function);
}

static bool
runs_users_code(Node *tree, void *unused)
{
	return tree != NULL && (stack_is_too_deep() || IsA(tree, CoerceToDomain) ||
							check_functions_in_node(tree, is_users, NULL) ||
							expression_tree_walker(tree, runs_users_code, NULL));
}

/* An offset that turns out to be the server's business is evaluated again. */
static const char *
describe(Window *window, List **states)
{
	const WindowAgg *plan = window->plan;
	Node *offsets = (Node *) list_make2(plan->startOffset, plan->endOffset);
	bool needs_peers = !(window->options & FRAMEOPTION_ROWS) && plan->ordNumCols > 0;
	const char *reason;

	if (!settings.enable_windows)
		return "specjit.enable_windows is off";
	if (window->options & FRAMEOPTION_EXCLUSION)
		return "the frame has EXCLUDE";
	if (contain_volatile_functions(offsets) || contain_subplans(offsets) ||
		runs_users_code(offsets, NULL) || !is_built_in(plan->startInRangeFunc) ||
		!is_built_in(plan->endInRangeFunc))
		return "an offset of the frame is volatile, or has a function or type that is not built in";
	if ((reason = describe_functions(window, states, &needs_peers)) != NULL)
		return reason;
	window->partition_keys = describe_window_keys(plan->partNumCols, plan->partColIdx,
												  plan->partOperators, plan->partCollations);
	if (needs_peers)
		window->order_keys = describe_window_keys(plan->ordNumCols, plan->ordColIdx,
												  plan->ordOperators, plan->ordCollations);
	if (window->partition_keys == NULL || (needs_peers && window->order_keys == NULL))
		return "a key of the window is of a type that is not compiled";
	return NULL;
}

static void
attach_arguments(Execution *execution, PlanState *node, const WindowFuncExprState *state)
{
	ListCell *cell;

	foreach(cell, lappend(list_copy(state->args), state->aggfilter))
	{
		ExprState *argument = lfirst(cell);

		if (argument != NULL && argument_of(argument).column < 0 && !IsA(argument->expr, Const))
			expression_attach_argument(execution, node, argument);
	}
}

void
window_attach(Execution *execution, PlanState *node)
{
	List *states = NIL;
	const char *reason;
	Window *window;
	ListCell *cell;

	if (!IsA(node, WindowAggState))
		return;
	window = palloc0(sizeof(Window));
	window->node = (WindowAggState *) node;
	window->plan = (const WindowAgg *) node->plan;
	window->options = window->plan->frameOptions;
	if ((reason = describe(window, &states)) != NULL)
	{
		site_skip(execution, node, &window_site, reason);
		return;
	}
	foreach(cell, states)
		attach_arguments(execution, node, lfirst(cell));
	layout_init(&window->layout, ExecGetResultType(outerPlanState(node)), false);
	rows_init(&window->rows, node->state);
	window->results = AllocSetContextCreate(CurrentMemoryContext, "specjit window results",
											ALLOCSET_DEFAULT_SIZES);
	window->site = library_site(execution, node, &window_site);
	node_hook(&window->hook, node, RANK_OWN, run, window);
}

/*
 * Calls from a kernel to the server's functions, for those that have no template.  A call is
 * "repeatable" if nobody could tell that it had been made twice.  Any other is "opaque", and its
 * row can no longer be handed back.
 */
#include "internal.h"

#include "catalog/pg_proc_d.h"
#include "utils/lsyscache.h"

#include "ir_templates/runtime/json.h"

/*
 * Could nobody tell if the call were made twice?  Volatility alone does not say: an immutable
 * function may raise notices, and one on arrays or records may call a user's code.  The stable
 * functions of dates and times depend only on settings.
 */
static bool
is_repeatable(Oid function, Oid result_type, const Term *arguments, int count)
{
	bool has_date_or_time = false;
	char volatility;

	if (!is_built_in(function) || !(sql_type(result_type)->traits & TYPE_PLAIN))
		return false;
	for (int i = 0; i < count; i++)
	{
		unsigned traits = sql_type(arguments[i].type)->traits;

		if (!(traits & TYPE_PLAIN))
			return false;
		has_date_or_time |= (traits & TYPE_CALENDAR) != 0;
	}
	volatility = func_volatile(function);
	return volatility == PROVOLATILE_IMMUTABLE ||
		   (volatility == PROVOLATILE_STABLE && has_date_or_time);
}

/* Sharing the interpreter's keeps one fn_extra, and does not check the right to execute again. */
static FunctionCallInfo
borrow_fcinfo(Lowering *lowering, Expr *expr, bool *tracked)
{
	ListCell *cell;

	foreach(cell, lowering->originals)
	{
		ExprState *state = lfirst(cell);

		for (int step = 0; step < state->steps_len; step++)
		{
			FunctionCallInfo fcinfo = compat_step_fcinfo(state, step, tracked);

			if (fcinfo != NULL && fcinfo->flinfo->fn_expr == (Node *) expr)
				return fcinfo;
		}
	}
	return NULL;
}

static FunctionCallInfo
make_fcinfo(Expr *expr, Oid function, Oid collation, int count)
{
	FunctionCallInfo fcinfo = palloc0(SizeForFunctionCallInfo(count));
	FmgrInfo *info = palloc(sizeof(FmgrInfo));

	fmgr_info(function, info);
	fmgr_info_set_expr((Node *) expr, info);
	InitFunctionCallInfoData(*fcinfo, info, count, collation, NULL, NULL);
	return fcinfo;
}

bool
call_builds_json(Lowering *lowering, Expr *expr)
{
	bool tracked;
	FunctionCallInfo fcinfo = borrow_fcinfo(lowering, expr, &tracked);

	return fcinfo != NULL && json_is_installed(fcinfo->flinfo);
}

void
note_call(Lowering *lowering, Oid function)
{
	lowering->calls = list_append_unique_oid(lowering->calls, function);
}

Term
lower_call(Lowering *lowering, Expr *expr, Oid function, Oid collation, Term *arguments, int count)
{
	bool repeatable = is_repeatable(function, exprType((Node *) expr), arguments, count);
	bool tracked = false;
	FunctionCallInfo fcinfo = repeatable ? make_fcinfo(expr, function, collation, count)
										 : borrow_fcinfo(lowering, expr, &tracked);
	List *nodes = NIL;

	if (fcinfo == NULL)
		return lower_interpreted(lowering, expr);
	if (!json_is_installed(fcinfo->flinfo))
		note_call(lowering, function);
	if (!repeatable)
		guard_all(lowering, arguments, count);
	for (int i = 0; i < count; i++)
		nodes = lappend(nodes, (void *) as(lowering, arguments[i], SPEC_DATUM));
	return term(node_of_list(OP_CALL,
							 IMMEDIATES(bind_pointer(lowering, fcinfo), fcinfo->flinfo->fn_strict,
										tracked, repeatable),
							 nodes),
				expr);
}

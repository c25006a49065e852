/*
 * A window's aggregate, run by the server's own transition, inverse and final functions.  They are
 * called as a WindowAgg node would call them, so this serves any aggregate that has no state of
 * ours.
 */
#include "aggregate.h"

#include "nodes/nodeFuncs.h"
#include "parser/parse_agg.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

static NullableDatum
initial_state(HeapTuple row, bool moves, Oid type)
{
	NullableDatum initial;
	Oid input;
	Oid parameter;

	initial.value = SysCacheGetAttr(
		AGGFNOID, row, moves ? Anum_pg_aggregate_aggminitval : Anum_pg_aggregate_agginitval,
		&initial.isnull);
	if (initial.isnull)
		return initial;
	getTypeInputInfo(type, &input, &parameter);
	initial.value = OidInputFunctionCall(input, TextDatumGetCString(initial.value), parameter, -1);
	return initial;
}

static void
look_up(FmgrInfo *info, Oid function, Expr *call)
{
	if (!OidIsValid(function))
		return;
	fmgr_info(function, info);
	fmgr_info_set_expr((Node *) call, info);
}

/* The server has checked the rights to these functions.  Those with "m" are for moving frames. */
void
calls_prepare(WindowAggregate *self, const WindowFunc *function, HeapTuple row, bool moves)
{
	const FormData_pg_aggregate *form = (Form_pg_aggregate) GETSTRUCT(row);
	int count = self->narguments;
	Oid types[FUNC_MAX_ARGS];
	Expr *calls[3] = {NULL};
	Oid state_type;
	Oid transition;
	Oid inverse;
	Oid final;

	moves = moves && OidIsValid(form->aggminvtransfn);
	transition = moves ? form->aggmtransfn : form->aggtransfn;
	inverse = moves ? form->aggminvtransfn : InvalidOid;
	final = moves ? form->aggmfinalfn : form->aggfinalfn;
	self->final_has_extras = moves ? form->aggmfinalextra : form->aggfinalextra;
	for (int i = 0; i < count; i++)
		types[i] = exprType(list_nth(function->args, i));
	state_type = resolve_aggregate_transtype(
		function->winfnoid, moves ? form->aggmtranstype : form->aggtranstype, types, count);
	build_aggregate_transfn_expr(types, count, 0, false, state_type, function->inputcollid,
								 transition, inverse, &calls[0], &calls[1]);
	if (OidIsValid(final))
		build_aggregate_finalfn_expr(types, self->final_has_extras ? count + 1 : 1, state_type,
									 function->wintype, function->inputcollid, final, &calls[2]);
	look_up(&self->transition, transition, calls[0]);
	look_up(&self->inverse, inverse, calls[1]);
	look_up(&self->final, final, calls[2]);
	get_typlenbyval(state_type, &self->state_length, &self->state_byval);
	self->initial = initial_state(row, moves, state_type);
	self->call = palloc0(SizeForFunctionCallInfo(count + 1));
	InitFunctionCallInfoData(*self->call, NULL, count + 1, function->inputcollid,
							 (Node *) self->window->node, NULL);
}

static inline Datum
copy_state(WindowAggregate *self, Datum value)
{
	MemoryContext caller;

	if (self->state_byval)
		return value;
	caller = MemoryContextSwitchTo(self->memory);
	value = datumCopy(value, false, self->state_length);
	MemoryContextSwitchTo(caller);
	return value;
}

static void
reset(WindowAggregate *self)
{
	self->state = self->initial;
	if (!self->state.isnull)
		self->state.value = copy_state(self, self->state.value);
}

static inline NullableDatum
invoke(WindowAggregate *self, FmgrInfo *function)
{
	FunctionCallInfo call = self->call;
	Datum value;

	call->flinfo = function;
	call->isnull = false;
	call->args[0] = self->state;
	self->window->node->curaggcontext = self->memory;
	value = FunctionCallInvoke(call);
	return (NullableDatum) {value, call->isnull};
}

/* Returns false, and keeps the old state, if an inverse function gives NULL. */
static inline bool
advance(WindowAggregate *self, FmgrInfo *function)
{
	MemoryContext caller =
		MemoryContextSwitchTo(self->window->node->tmpcontext->ecxt_per_tuple_memory);
	NullableDatum next = invoke(self, function);

	MemoryContextSwitchTo(caller);
	if (next.isnull && function == &self->inverse)
		return false;
	if (!self->state_byval && next.value != self->state.value)
	{
		if (!next.isnull)
			next.value = copy_state(self, next.value);
		if (!self->state.isnull)
			pfree(DatumGetPointer(self->state.value));
	}
	self->state = next;
	return true;
}

/* With a strict function and no state, the first value is the state. */
static void
add(WindowAggregate *self, int64 position)
{
	if (!self->state.isnull || !self->transition.fn_strict)
		(void) advance(self, &self->transition);
	else if (self->count == 0)
		self->state = (NullableDatum) {copy_state(self, self->call->args[1].value), false};
}

static bool
remove_value(WindowAggregate *self)
{
	return advance(self, &self->inverse);
}

static Datum
result(WindowAggregate *self, bool *isnull)
{
	NullableDatum value = self->state;

	if (OidIsValid(self->final.fn_oid) && self->final.fn_strict)
		value.isnull |= self->final_has_extras;
	if (OidIsValid(self->final.fn_oid) && !(self->final.fn_strict && value.isnull))
	{
		for (int i = 1; i <= self->narguments; i++)
			self->call->args[i] = (NullableDatum) {0, true};
		self->call->nargs = (short) (self->final_has_extras ? self->narguments + 1 : 1);
		value = invoke(self, &self->final);
		self->call->nargs = (short) (self->narguments + 1);
	}
	*isnull = value.isnull;
	return value.value;
}

const AggregateKind by_servers_functions = {
	.reset = reset, .add = add, .remove = remove_value, .result = result};

/*
 * The functions that stand in for the server's builders of JSON, and putting them in their place.
 * Only the address that a call goes to is changed, so the interpreter and kernels both reach them.
 */
#include "json.h"

#include "executor/execExpr.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "ir_templates/server/catalog.h"
#include "ir_templates/values/jsonb.h"
#include "readers.h"

/* What a replaced function finds in its fn_extra.  The shape is made at its first call. */
typedef struct Builder
{
	int64 *calls;
	bool is_binary;
	Oid type; /* of a lone value; InvalidOid for a list of them */
	List *keys;
	List *types;
	JsonShape *shape;
	JsonObject *object;
} Builder;

/* The state of json_agg or jsonb_agg. */
typedef struct Gathered
{
	Output data;
	Output entries; /* of a jsonb */
} Gathered;

static Builder *
builder_of(FunctionCallInfo fcinfo)
{
	Builder *builder = fcinfo->flinfo->fn_extra;
	MemoryContext caller;
	JsonShape *shape;

	++*builder->calls;
	if (likely(builder->shape != NULL || builder->object != NULL))
		return builder;
	caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	if (OidIsValid(builder->type))
	{
		shape = palloc(sizeof(JsonShape));
		json_shape_init(shape, builder->type, builder->is_binary);
		builder->shape = shape;
	}
	else
		builder->object =
			json_object_create(builder->keys, builder->types, builder->is_binary, true);
	MemoryContextSwitchTo(caller);
	return builder;
}

static Datum
convert_value(PG_FUNCTION_ARGS)
{
	const Builder *builder = builder_of(fcinfo);
	Output out;

	if (builder->is_binary)
		return jsonb_convert(builder->shape, fcinfo->args[0]);
	out = begin_varlena();
	json_write(&out, builder->shape, fcinfo->args[0]);
	return end_varlena(&out);
}

static Datum
build_object(PG_FUNCTION_ARGS)
{
	const Builder *builder = builder_of(fcinfo);
	int step = builder->keys != NIL ? 2 : 1;
	Output out = begin_varlena();

	for (int i = 0; i < list_length(builder->types); i++)
		builder->object->values[i] = fcinfo->args[(i + 1) * step - 1];
	if (builder->is_binary)
		(void) jsonb_write_object(&out, builder->object);
	else
		json_write_object(&out, builder->object);
	return end_varlena(&out);
}

static Gathered *
begin_gathering(FunctionCallInfo fcinfo, bool is_binary)
{
	MemoryContext caller =
		MemoryContextSwitchTo(((AggState *) fcinfo->context)->curaggcontext->ecxt_per_tuple_memory);
	Gathered *state = palloc(sizeof(Gathered));

	output_allocate(&state->data, FIRST_BYTES);
	if (is_binary)
		output_allocate(&state->entries, SMALL_FIELD);
	else
		*state->data.end++ = '[';
	MemoryContextSwitchTo(caller);
	return state;
}

/* The server starts a line for each record or array but the first. */
static Datum
gather(PG_FUNCTION_ARGS)
{
	const Builder *builder = builder_of(fcinfo);
	Gathered *state = PG_ARGISNULL(0) ? begin_gathering(fcinfo, builder->is_binary)
									  : (Gathered *) PG_GETARG_POINTER(0);
	size_t start = output_length(&state->data);
	JsonKind kind = builder->shape->kind;

	if (builder->is_binary)
	{
		uint32 type = jsonb_write(&state->data, builder->shape, fcinfo->args[1]);
		JEntry entry = jsonb_entry(type, (int) (output_length(&state->entries) / sizeof(JEntry)),
								   start, output_length(&state->data), true);

		output_append(&state->entries, &entry, sizeof(entry));
		PG_RETURN_POINTER(state);
	}
	if (start > 1)
		output_append(&state->data, ", \n ",
					  (kind == AS_ARRAY || kind == AS_RECORD) && !PG_ARGISNULL(1) ? 4 : 2);
	json_write(&state->data, builder->shape, fcinfo->args[1]);
	PG_RETURN_POINTER(state);
}

static Datum
finish_gathering(PG_FUNCTION_ARGS)
{
	const Gathered *state = PG_ARGISNULL(0) ? NULL : (Gathered *) PG_GETARG_POINTER(0);
	bool is_binary = fcinfo->flinfo->fn_oid == F_JSONB_AGG_FINALFN;
	size_t entries = state != NULL && is_binary ? output_length(&state->entries) : 0;
	uint32 header = JB_FARRAY | entries / sizeof(JEntry);
	Output out;

	if (state == NULL)
		PG_RETURN_NULL();
	output_allocate(&out,
					(int) Min(VARHDRSZ + entries + output_length(&state->data) + 2 * sizeof(header),
							  MaxAllocSize));
	out.end += VARHDRSZ;
	if (is_binary)
	{
		output_append(&out, &header, sizeof(header));
		output_append(&out, state->entries.start, entries);
	}
	output_append(&out, state->data.start, output_length(&state->data));
	output_append(&out, "]", !is_binary);
	return end_varlena(&out);
}

static void
replace(FmgrInfo *function, PGFunction with, Builder builder, int64 *calls)
{
	builder.calls = calls;
	function->fn_addr = with;
	function->fn_extra = memcpy(palloc(sizeof(Builder)), &builder, sizeof(Builder));
}

/* False unless every key is a constant string.  One that is given twice could hide an error. */
static bool
describe_members(const FuncExpr *call, bool has_keys, Builder *builder)
{
	if (call->funcvariadic || (has_keys && list_length(call->args) % 2 != 0))
		return false;
	for (int i = 0; i < list_length(call->args); i++)
	{
		const Const *key = list_nth(call->args, i);
		char *name;

		if (!has_keys || i % 2 == 1)
		{
			builder->types = lappend_oid(builder->types, exprType((const Node *) key));
			if (llast_oid(builder->types) == UNKNOWNOID && !IsA(key, Const))
				return false;
			continue;
		}
		if (!IsA(key, Const) || key->constisnull ||
			(key->consttype != UNKNOWNOID && key->consttype != TEXTOID))
			return false;
		name = key->consttype == TEXTOID ? TextDatumGetCString(key->constvalue)
										 : DatumGetCString(key->constvalue);
		for (int other = 0; other < list_length(builder->keys); other++)
		{
			if (strcmp(list_nth(builder->keys, other), name) == 0)
				return false;
		}
		if (key->consttype == TEXTOID &&
			strlen(name) != bytes_of(key->constvalue, BYTES_TEXT).length)
			return false;
		builder->keys = lappend(builder->keys, name);
	}
	return true;
}

static bool
builds_json(PGFunction function)
{
	return function == to_json || function == to_jsonb || function == row_to_json ||
		   function == array_to_json || function == json_build_object ||
		   function == jsonb_build_object || function == json_build_array ||
		   function == jsonb_build_array;
}

/* Decoding a step's operation is slow, so what would be its function is looked at first. */
bool
json_install(ExprState *expression, int64 *calls)
{
	bool any = false;

	for (int i = 0; expression != NULL && i < expression->steps_len; i++)
	{
		PGFunction *function = &expression->steps[i].d.func.fn_addr;
		bool tracked;
		FunctionCallInfo fcinfo =
			builds_json(*function) ? compat_step_fcinfo(expression, i, &tracked) : NULL;
		const FuncExpr *call = fcinfo != NULL ? (const FuncExpr *) fcinfo->flinfo->fn_expr : NULL;
		bool has_keys = *function == json_build_object || *function == jsonb_build_object;
		bool is_list = has_keys || *function == json_build_array || *function == jsonb_build_array;
		Builder builder = {0};

		if (call == NULL || !IsA(call, FuncExpr) || !is_built_in(call->funcid) ||
			(is_list && !describe_members(call, has_keys, &builder)))
			continue;
		builder.is_binary = call->funcresulttype == JSONBOID;
		builder.type = is_list ? InvalidOid : exprType(linitial(call->args));
		*function = is_list ? build_object : convert_value;
		replace(fcinfo->flinfo, *function, builder, calls);
		any = true;
	}
	return any;
}

/* The server looks a lone value's type up once, so only one that we can write ourselves gains. */
bool
json_install_aggregates(AggState *agg, int64 *calls)
{
	bool any = false;

	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		AggStatePerTrans pertrans = &agg->pertrans[transno];
		Builder builder = {.is_binary = pertrans->transfn_oid == F_JSONB_AGG_TRANSFN};

		if (!state_is_read_only_by(agg, transno, F_JSON_AGG, F_JSONB_AGG) ||
			(!builder.is_binary && pertrans->transfn_oid != F_JSON_AGG_TRANSFN) ||
			!type_exists(builder.type = linitial_oid(pertrans->aggref->aggargtypes)))
			continue;
		builder.shape = palloc(sizeof(JsonShape));
		json_shape_init(builder.shape, builder.type, builder.is_binary);
		if (builder.shape->kind == AS_SERVERS)
			continue;
		replace(&pertrans->transfn, gather, builder, calls);
		for (AggStatePerAgg reader = agg->peragg; reader < agg->peragg + agg->numaggs; reader++)
		{
			if (reader->aggref != NULL && reader->transno == transno)
				reader->finalfn.fn_addr = finish_gathering;
		}
		any = true;
	}
	return any;
}

bool
json_is_installed(const FmgrInfo *function)
{
	return function->fn_addr == gather || function->fn_addr == build_object ||
		   function->fn_addr == convert_value;
}

/*
 * Working out, once, how the values of a type are written as JSON.  A shape says which encoder a
 * value needs, and for a record has its keys ready, in the order in which they are to be written.
 */
#include "json.h"

#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "ir_templates/server/catalog.h"

static bool
has_cast_to_json(Oid type)
{
	Oid function;

	return find_coercion_pathway(JSONOID, type, COERCION_EXPLICIT, &function) == COERCION_PATH_FUNC;
}

static JsonKind
kind_of(Oid type, Encoder encoder)
{
	if (type == JSONOID || type == JSONBOID)
		return type == JSONOID ? AS_JSON : AS_JSONB;
	if (OidIsValid(get_element_type(type)))
		return AS_ARRAY;
	if (type_is_rowtype(type))
		return AS_RECORD;
	if (is_enum(type) ? !has_cast_to_json(type)
					  : type == UNKNOWNOID || type == UUIDOID || type == INTERVALOID ||
							type == TIMEOID || type == INETOID)
		return AS_LABEL;
	if (!is_built_in(type) || encoder > ENCODE_TEXT)
		return AS_SERVERS;
	if (encoder == ENCODE_BOOL || encoder == ENCODE_TEXT)
		return encoder == ENCODE_BOOL ? AS_BOOL : AS_STRING;
	return encoder >= ENCODE_DATE && encoder <= ENCODE_TIMESTAMPTZ ? AS_TIME : AS_NUMBER;
}

void
json_shape_init(JsonShape *shape, Oid declared, bool is_binary)
{
	Oid type = getBaseType(declared);
	Oid function = is_binary ? F_TO_JSONB : F_TO_JSON;
	List *arguments = list_make1(makeNullConst(declared, -1, InvalidOid));

	*shape = (JsonShape) {.is_binary = is_binary};
	column_init(&shape->column, type, false);
	shape->kind = kind_of(type, shape->column.encoder);
	fmgr_info(function, &shape->by_server);
	fmgr_info_set_expr((Node *) makeFuncExpr(function, is_binary ? JSONBOID : JSONOID, arguments,
											 InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL),
					   &shape->by_server);
	if (shape->kind != AS_ARRAY)
		return;
	shape->element = palloc(sizeof(JsonShape));
	json_shape_init(shape->element, get_element_type(type), is_binary);
	shape->column.type = get_element_type(type);
	get_typlenbyvalalign(shape->column.type, &shape->column.length, &shape->column.byval,
						 &shape->column.align);
}

/* A jsonb's keys are in this order.  Of equal ones, the last is kept. */
static int
compare_members(const void *left, const void *right)
{
	const JsonMember *a = left;
	const JsonMember *b = right;
	int order = a->label.length != b->label.length
					? (int) a->label.length - (int) b->label.length
					: memcmp(a->label.data, b->label.data, a->label.length);

	return order != 0 ? order : a->number - b->number;
}

/* Could its conversion to jsonb raise an error, or call a user's function? */
static bool
can_be_noticed(const JsonShape *shape)
{
	if (shape->kind == AS_ARRAY)
		return can_be_noticed(shape->element);
	return shape->kind == AS_JSON || shape->kind == AS_RECORD || shape->kind == AS_SERVERS;
}

/*
 * The server converts every value in the order given, even one whose key is repeated.  If sorting
 * would change that for such members, they are converted first, and then written as any jsonb is.
 */
static void
choose_early_members(JsonObject *object)
{
	JsonMember *end = object->members + object->count;
	const JsonMember *last = NULL;
	bool is_needed = false;

	for (const JsonMember *member = object->members; member < end; member++)
	{
		if (!can_be_noticed(&member->shape))
			continue;
		is_needed |= last != NULL && compare_members(last, member) > 0;
		for (const JsonMember *later = member + 1; later < end; later++)
			is_needed |= bytes_equal(member->label, later->label);
		last = member;
	}
	for (JsonMember *member = object->members; is_needed && member < end; member++)
	{
		if (!can_be_noticed(&member->shape))
			continue;
		object->early =
			lappend(object->early, memcpy(palloc(sizeof(JsonMember)), member, sizeof(JsonMember)));
		member->shape.kind = AS_JSONB;
	}
}

static void
sort_members(JsonObject *object)
{
	int count = 0;

	choose_early_members(object);
	qsort(object->members, object->count, sizeof(JsonMember), compare_members);
	for (int i = 0; i < object->count; i++)
	{
		if (count > 0 && bytes_equal(object->members[count - 1].label, object->members[i].label))
			count--;
		object->members[count++] = object->members[i];
	}
	object->count = count;
}

static Bytes
label_of(const char *key, bool is_first, bool is_binary, bool is_spaced)
{
	StringInfoData label;

	if (is_binary)
		return key != NULL ? (Bytes) {pstrdup(key), strlen(key)} : (Bytes) {0};
	initStringInfo(&label);
	if (!is_first)
		appendStringInfoString(&label, is_spaced ? ", " : ",");
	if (key != NULL)
	{
		escape_json(&label, key);
		appendStringInfoString(&label, is_spaced ? " : " : ":");
	}
	return (Bytes) {repalloc(label.data, label.len + 1), label.len};
}

/* A type of InvalidOid is that of a dropped column. */
JsonObject *
json_object_create(const List *keys, const List *types, bool is_binary, bool is_spaced)
{
	JsonObject *object = palloc0(sizeof(JsonObject));

	object->is_array = keys == NIL && types != NIL;
	object->members = palloc(list_length(types) * sizeof(JsonMember));
	object->values = palloc(list_length(types) * sizeof(NullableDatum));
	for (int i = 0; i < list_length(types); i++)
	{
		JsonMember *member = &object->members[object->count];

		if (!OidIsValid(list_nth_oid(types, i)))
			continue;
		json_shape_init(&member->shape, list_nth_oid(types, i), is_binary);
		member->label = label_of(keys != NIL ? list_nth(keys, i) : NULL, object->count++ == 0,
								 is_binary, is_spaced);
		member->number = i;
	}
	if (is_binary && !object->is_array)
		sort_members(object);
	return object;
}

static pg_noinline JsonObject *
add_record(JsonShape *shape, Oid type, int32 typmod)
{
	MemoryContext caller = MemoryContextSwitchTo(shape->by_server.fn_mcxt);
	TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, typmod);
	const TypeCacheEntry *entry =
		type != RECORDOID ? lookup_type_cache(type, TYPECACHE_TUPDESC) : NULL;
	uint64 version = entry != NULL ? entry->tupDesc_identifier : 0;
	List *keys = NIL;
	List *types = NIL;
	JsonObject *object;

	for (int i = 0; i < descriptor->natts; i++)
	{
		FormData_pg_attribute *attribute = TupleDescAttr(descriptor, i);

		keys = lappend(keys, NameStr(attribute->attname));
		types = lappend_oid(types, attribute->attisdropped ? InvalidOid : attribute->atttypid);
	}
	object = json_object_create(keys, types, shape->is_binary, false);
	object->descriptor = descriptor;
	object->type = entry;
	object->version = version;
	object->datums = palloc(descriptor->natts * sizeof(Datum));
	object->nulls = palloc(descriptor->natts * sizeof(bool));
	descriptor->tdtypeid = type;
	descriptor->tdtypmod = typmod;
	shape->records = lcons(object, shape->records);
	MemoryContextSwitchTo(caller);
	return object;
}

static JsonObject *
find_record(JsonShape *shape, Oid type, int32 typmod)
{
	JsonObject *object = NULL;

	check_stack_depth();
	for (int i = 0; object == NULL && i < list_length(shape->records); i++)
	{
		object = list_nth(shape->records, i);
		if (object->descriptor->tdtypeid != type || object->descriptor->tdtypmod != typmod ||
			(object->type != NULL && object->type->tupDesc_identifier != object->version))
			object = NULL;
	}
	return likely(object != NULL) ? object : add_record(shape, type, typmod);
}

const JsonObject *
json_open_record(JsonShape *shape, Datum record)
{
	const char *pointer = DatumGetPointer(record);
	HeapTupleData tuple = {0};
	JsonObject *object;

	if (VARATT_IS_1B_E(pointer) && VARTAG_1B_E(pointer) == LOOSE_RECORD_TAG)
	{
		const LooseRecord *loose = (const LooseRecord *) pointer;

		object = find_record(shape, RECORDOID, loose->typmod);
		memcpy(object->values, loose->fields, object->descriptor->natts * sizeof(NullableDatum));
		return object;
	}
	tuple.t_data = DatumGetHeapTupleHeader(record);
	object = find_record(shape, HeapTupleHeaderGetTypeId(tuple.t_data),
						 HeapTupleHeaderGetTypMod(tuple.t_data));
	tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
	heap_deform_tuple(&tuple, object->descriptor, object->datums, object->nulls);
	for (int i = 0; i < object->descriptor->natts; i++)
		object->values[i] = (NullableDatum) {object->datums[i], object->nulls[i]};
	return object;
}

bool
json_open_array(const JsonShape *shape, Datum array, Datum **values, bool **nulls, int *count)
{
	ArrayType *flat = DatumGetArrayTypeP(array);

	if (ARR_NDIM(flat) > 1 || ARR_ELEMTYPE(flat) != shape->column.type)
		return false;
	deconstruct_array(flat, shape->column.type, shape->column.length, shape->column.byval,
					  shape->column.align, values, nulls, count);
	return true;
}

/*
 * Building json and jsonb, with COPY's encoders.  For each value, the server looks its type up in
 * the catalog and escapes its key again.  Here that is done once, for a "shape".
 *
 * The server's functions are replaced where a plan calls them, so this needs no kernel.  A value
 * that has no encoder goes through the server's own to_json or to_jsonb.
 *
 * A jsonb is written straight in its stored form, with its keys already sorted.  Where the argument
 * is a ROW, or a subquery's whole row, a kernel passes the fields and no record is formed.
 */
#ifndef SPECJIT_JSON_H
#define SPECJIT_JSON_H

#include "output.h"

#include "utils/typcache.h"

/* A buffer starts with room for a small object, and grows as it needs to. */
#define FIRST_BYTES 256

typedef enum JsonKind
{
	AS_NUMBER,
	AS_BOOL,
	AS_STRING,
	AS_TIME,  /* a date or a timestamp */
	AS_LABEL, /* any other string, by its output function */
	AS_JSON,
	AS_JSONB,
	AS_ARRAY,
	AS_RECORD,
	AS_SERVERS
} JsonKind;

typedef struct JsonShape
{
	JsonKind kind;
	Column column;
	FmgrInfo by_server; /* its fn_mcxt is where the rest is kept */
	bool is_binary;
	struct JsonShape *element;
	List *records; /* a JsonObject for each type of record that has come */
} JsonShape;

typedef struct JsonMember
{
	JsonShape shape;
	Bytes label; /* a jsonb's key; or all of a json's text since the value before */
	int number;	 /* among the values */
} JsonMember;

/* Or an array of several types. */
typedef struct JsonObject
{
	bool is_array;
	int count;
	JsonMember *members; /* in the order that they are written */
	NullableDatum *values;
	List *early; /* of a jsonb: JsonMembers that are converted first, in the order given */

	/* Of a record. */
	TupleDesc descriptor;
	const TypeCacheEntry *type; /* if it is a named one, which can be altered */
	uint64 version;
	Datum *datums;
	bool *nulls;
} JsonObject;

static inline Output
begin_varlena(void)
{
	Output out;

	output_allocate(&out, 2 * FIRST_BYTES);
	out.end += VARHDRSZ;
	return out;
}

static inline Datum
end_varlena(const Output *out)
{
	SET_VARSIZE(out->start, output_length(out));
	return PointerGetDatum(out->start);
}

/* json_calls.c.  Each returns whether it has replaced any, which then count their calls. */
extern bool json_install(ExprState *expression, int64 *calls);
extern bool json_install_aggregates(AggState *agg, int64 *calls);
extern bool json_is_installed(const FmgrInfo *function);

/* json_shapes.c.  All is kept in the current memory context.  "keys" is NIL for an array. */
extern void json_shape_init(JsonShape *shape, Oid type, bool is_binary);
extern JsonObject *json_object_create(const List *keys, const List *types, bool is_binary,
									  bool is_spaced);

/* The record's shape, with its values. */
extern const JsonObject *json_open_record(JsonShape *shape, Datum record);

/* False for an array of several dimensions. */
extern bool json_open_array(const JsonShape *shape, Datum array, Datum **values, bool **nulls,
							int *count);

/* json_text.c */
extern void json_write(Output *out, JsonShape *shape, NullableDatum value);
extern void json_write_object(Output *out, const JsonObject *object);

/* With no quotes or escapes.  False, having written nothing, if it is not a string that we can. */
extern bool json_write_string(Output *out, JsonShape *shape, Datum value);

/* json_binary.c.  Each returns the type bits of the value's entry.  The buffer is aligned. */
extern uint32 jsonb_write(Output *out, JsonShape *shape, NullableDatum value);
extern uint32 jsonb_write_object(Output *out, const JsonObject *object);

/* A whole jsonb, in the current memory context. */
extern Datum jsonb_convert(JsonShape *shape, NullableDatum value);

/* The entry for a child that has those type bits, and ends so far into its container's data. */
extern uint32 jsonb_entry(uint32 type, int index, size_t start, size_t end, bool in_array);

#endif

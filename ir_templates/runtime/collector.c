/*
 * The transition and final functions of the aggregates that collect their values.  A transition
 * gives its value to the group's store, and a final function has the store settled and reads the
 * group's answer from it.
 */
#include "collector.h"

#include "catalog/pg_type_d.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "ir_templates/server/aggregates.h"
#include "ir_templates/server/grouping.h"

/* What a replaced final function finds in its fn_extra. */
typedef struct Reader
{
	Collector *collector;
	int first_fraction;
	int nfractions;
} Reader;

static Inbox no_inbox;

/* NULL if the value is to go to none. */
static inline Store *
store_for_value(Collector *collector, Datum *state, int set, uint32 *owner)
{
	Store *store = collector->batch;

	if (store != NULL && !store->settled)
	{
		if (*state == 0)
			*state = (Datum) store_add_owner(store) << STATE_KIND_BITS | OWNER_IN_BATCH;
		*owner = *state >> STATE_KIND_BITS;
		return store;
	}
	if ((*state & STATE_KIND_MASK) == OWNER_IN_BATCH)
		return NULL;
	if (collector->in_order)
	{
		*state = (*state + (1 << STATE_KIND_BITS)) | VALUES_COUNTED;
		return NULL;
	}
	if (collector->singles[set] == NULL)
		collector->singles[set] =
			store_create(&collector->contents, collector->contents.estate->es_query_cxt,
						 (size_t) work_mem * 1024, SET_FROM_ONE);
	store = collector->singles[set];
	if (*state == 0)
	{
		store_reset(store);
		(void) store_add_owner(store);
		*state = (Datum) (set + 1) << STATE_KIND_BITS | SET_FROM_ONE;
	}
	*owner = 1;
	return store;
}

/* "stored" is the varlena, if it is to be kept as it came, since the server's sort would. */
static void
put_bytes(Store *store, uint32 owner, Bytes bytes, const char *stored)
{
	uint32 hash = member_hash(&store->inbox, owner, bytes);
	Bytes kept = stored != NULL ? (Bytes) {stored, VARSIZE_ANY(stored)} : bytes;
	size_t size = member_size(store->contents, kept.length);
	bool fits = store_make_room(store, size);
	char *entry = fits ? store->inbox.cursor : palloc_extended(size, MCXT_ALLOC_HUGE);
	const int64 rows = 1;

	bytes_entry_fill((BytesEntry *) entry, owner, hash, kept, stored != NULL);
	if (store->contents->purpose == TO_FIND_MODE)
	{
		memcpy(entry + size - sizeof(rows), &rows, sizeof(rows));
		store->longest = Max(store->longest, store->contents->type->byval ? 0 : size);
	}
	if (fits)
		store->inbox.cursor += size;
	else
		members_take(store, (Bytes) {entry, size});
}

static void
put_ranked(Store *store, uint32 owner, Datum value)
{
	const Contents *contents = store->contents;
	int64 key;

	if (!order_key(value, contents->type->order, contents->type->length, contents->scale, &key))
		key = ranks_keep_odd(store, owner, value);
	(void) store_make_room(store, RANKED_ENTRY_BYTES);
	inbox_put(&store->inbox, owner, &key, RANKED_ENTRY_BYTES);
}

static void
put_value(Store *store, uint32 owner, Datum value)
{
	const SqlType *type = store->contents->type;
	bool is_for_mode = store->contents->purpose == TO_FIND_MODE;
	const char *stored = DatumGetPointer(value);

	if (type->length >= 0 || !(VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL_ONDISK(stored)))
		stored = NULL;
	if (store->contents->purpose == TO_RANK)
		put_ranked(store, owner, value);
	else if (is_for_mode && type->byval)
	{
		int64 word = (int64) (value << (64 - 8 * type->length)) >> (64 - 8 * type->length);

		put_bytes(store, owner, (Bytes) {(const char *) &word, sizeof(word)}, NULL);
	}
	else if (store->contents->entry_size == 0)
		put_bytes(store, owner, member_identity(type, value, is_for_mode), stored);
	else
	{
		(void) store_make_room(store, store->contents->entry_size);
		inbox_put_member(&store->inbox, owner, value, type->member);
	}
}

/*
 * The member follows room for an entry's header.  Each field is its length, or -1, and its bytes.
 */
void
specjit_join_field(Collecting *collecting, int number, Datum value, bool isnull)
{
	Collector *collector = (Collector *) collecting;
	StringInfo joined = &collector->joined;
	const SqlType *type = list_nth(collector->fields, number);
	Member member = type->member;
	MemoryContext caller = MemoryContextSwitchTo(collector->scratch);
	uint64 word = member_word(value, member);
	Bytes bytes = {(const char *) &word, isnull ? 0 : sizeof(word)};
	int32 length;

	if (member >= MEMBER_TEXT && !isnull)
		bytes = member_identity(type, value, false);
	length = isnull ? -1 : (int32) bytes.length;
	if (number == 0)
		joined->len = sizeof(BytesEntry);
	if (unlikely(joined->len + bytes.length + 4 * sizeof(word) > joined->maxlen))
		enlargeStringInfo(joined, (int) (bytes.length + 4 * sizeof(word)));
	memcpy(joined->data + joined->len, &length, sizeof(length));
	if (member < MEMBER_TEXT)
		memcpy(joined->data + joined->len + sizeof(length), &word, sizeof(word));
	else
		memcpy(joined->data + joined->len + sizeof(length), bytes.data, bytes.length);
	joined->len += (int) (sizeof(length) + bytes.length);
	MemoryContextSwitchTo(caller);
	reset_if_used(collector->scratch);
}

static Bytes
joined_member(const Collector *collector)
{
	return (Bytes) {collector->joined.data + sizeof(BytesEntry),
					collector->joined.len - sizeof(BytesEntry)};
}

static void
join_record(Collector *collector, Datum record)
{
	HeapTupleData tuple = {.t_data = DatumGetHeapTupleHeader(record)};

	for (int i = 0; i < collector->row->natts; i++)
	{
		bool isnull;
		Datum value = heap_getattr(&tuple, i + 1, collector->row, &isnull);

		specjit_join_field(&collector->collecting, i, value, isnull);
	}
	if (PointerGetDatum(tuple.t_data) != record)
		pfree(tuple.t_data);
}

static inline void
collect(Collector *collector, Datum *state, int set, Datum value, bool joined)
{
	uint32 owner;
	Store *store = store_for_value(collector, state, set, &owner);
	MemoryContext caller;

	if (store == NULL)
		return;
	if (collector->row != NULL && !joined)
		join_record(collector, value);
	collector->collecting.inbox = &store->inbox;
	caller = MemoryContextSwitchTo(collector->scratch);
	if (collector->row != NULL)
		put_bytes(store, owner, joined_member(collector), NULL);
	else
		put_value(store, owner, value);
	MemoryContextSwitchTo(caller);
	reset_if_used(collector->scratch);
}

void
specjit_collect(Collecting *collector, AggStatePerGroup group, Datum value, bool joined)
{
	collect((Collector *) collector, &group->transValue, 0, value, joined);
	group->transValueIsNull = group->noTransValue = false;
}

bool
specjit_is_repeat(Collecting *collecting)
{
	Collector *collector = (Collector *) collecting;
	BytesEntry *entry = (BytesEntry *) collector->joined.data;
	Bytes bytes = joined_member(collector);

	if (collector->group != NULL)
	{
		memcpy(entry->bytes + bytes.length, collector->group, sizeof(*collector->group));
		bytes.length += sizeof(*collector->group);
	}
	*entry = (BytesEntry) {0, member_hash(&collector->batch->inbox, 0, bytes), bytes.length, false};
	return members_see(collector->batch, entry);
}

static Datum
collect_value(PG_FUNCTION_ARGS)
{
	Collector *collector = fcinfo->flinfo->fn_extra;
	Datum state = PG_ARGISNULL(0) ? 0 : PG_GETARG_DATUM(0);

	if (!PG_ARGISNULL(1))
		collect(collector, &state, collector->agg->current_set, PG_GETARG_DATUM(1), false);
	return state;
}

/* NULL if the group has had no value, or they were only counted. */
static Store *
settled_store(FunctionCallInfo fcinfo, uint32 *owner)
{
	const Collector *collector = ((Reader *) fcinfo->flinfo->fn_extra)->collector;
	Datum state = PG_ARGISNULL(0) ? 0 : PG_GETARG_DATUM(0);
	Store *store = collector->batch;

	*owner = state >> STATE_KIND_BITS;
	if ((state & OWNER_IN_BATCH) == 0)
		return NULL;
	if ((state & STATE_KIND_MASK) == SET_FROM_ONE)
	{
		store = collector->singles[*owner - 1];
		*owner = 1;
	}
	if (!store->settled)
		store_settle(store);
	return store;
}

static Datum
finish_count(PG_FUNCTION_ARGS)
{
	uint32 owner;
	const Store *store = settled_store(fcinfo, &owner);

	return store != NULL ? Int64GetDatum(store->counts[owner])
						 : PG_GETARG_DATUM(0) >> STATE_KIND_BITS;
}

static Datum
finish_mode(PG_FUNCTION_ARGS)
{
	uint32 owner;
	const Store *store = settled_store(fcinfo, &owner);

	fcinfo->isnull = store == NULL;
	return store != NULL ? store->answers[owner] : 0;
}

static Datum
percentile(const Store *store, uint32 owner, int number)
{
	const Fraction *fraction = &store->contents->fractions[number];
	double place = fraction->value * (double) (store->counts[owner] - 1);
	Datum lower = ranks_answer(store, owner, number, 0);
	double low = DatumGetFloat8(lower);

	if (!fraction->continuous || place == floor(place))
		return lower;
	return Float8GetDatum(low + (place - floor(place)) *
									(DatumGetFloat8(ranks_answer(store, owner, number, 1)) - low));
}

static Datum
finish_percentile(PG_FUNCTION_ARGS)
{
	uint32 owner;
	const Store *store = settled_store(fcinfo, &owner);

	fcinfo->isnull = store == NULL;
	return store != NULL
			   ? percentile(store, owner, ((Reader *) fcinfo->flinfo->fn_extra)->first_fraction)
			   : 0;
}

/* The result has the shape of the array of fractions. */
static Datum
finish_percentiles(PG_FUNCTION_ARGS)
{
	const Reader *reader = fcinfo->flinfo->fn_extra;
	const Contents *contents = &reader->collector->contents;
	ArrayType *shape = PG_GETARG_ARRAYTYPE_P(1);
	Datum *values = palloc(reader->nfractions * sizeof(Datum));
	bool *nulls = palloc(reader->nfractions);
	uint32 owner;
	const Store *store = settled_store(fcinfo, &owner);

	if (store == NULL)
		PG_RETURN_NULL();
	for (int i = 0; i < reader->nfractions; i++)
	{
		nulls[i] = contents->fractions[reader->first_fraction + i].isnull;
		values[i] = percentile(store, owner, reader->first_fraction + i);
	}
	PG_RETURN_POINTER(construct_md_array(
		values, nulls, ARR_NDIM(shape), ARR_DIMS(shape), ARR_LBOUND(shape), contents->sorted_type,
		contents->type->length, contents->type->byval, contents->type->align));
}

static bool
takes_array(const AggStatePerAggData *reader)
{
	return reader->finalfn_oid == F_PERCENTILE_DISC_MULTI_FINAL ||
		   reader->finalfn_oid == F_PERCENTILE_CONT_FLOAT8_MULTI_FINAL;
}

/* One that is out of range is an error, which is the server's to raise. */
bool
percentile_fractions(const AggStatePerAggData *reader, Fraction **fractions, int *count)
{
	bool continuous = reader->finalfn_oid == F_PERCENTILE_CONT_FLOAT8_FINAL ||
					  reader->finalfn_oid == F_PERCENTILE_CONT_FLOAT8_MULTI_FINAL;
	Const *argument;
	Datum *values;
	bool *nulls;
	int added = 1;

	if (!continuous && !takes_array(reader) && reader->finalfn_oid != F_PERCENTILE_DISC_FINAL)
		return false;
	argument = linitial(reader->aggref->aggdirectargs);
	if (!IsA(argument, Const) || argument->constisnull)
		return false;
	values = &argument->constvalue;
	nulls = &argument->constisnull;
	if (takes_array(reader))
		deconstruct_array(DatumGetArrayTypeP(argument->constvalue), FLOAT8OID, sizeof(float8), true,
						  TYPALIGN_DOUBLE, &values, &nulls, &added);
	*fractions = *count == 0 ? palloc(added * sizeof(Fraction))
							 : repalloc(*fractions, (*count + added) * sizeof(Fraction));
	for (int i = 0; i < added; i++)
	{
		double value = nulls[i] ? 0 : DatumGetFloat8(values[i]);

		if (!(value >= 0 && value <= 1))
			return false;
		(*fractions)[(*count)++] = (Fraction) {value, nulls[i], continuous};
	}
	return added > 0;
}

static void
install_reader(Collector *collector, AggStatePerAgg aggregate)
{
	Contents *contents = &collector->contents;
	Reader *reader = palloc(sizeof(Reader));

	*reader = (Reader) {collector, contents->nfractions, 0};
	if (contents->purpose == TO_COUNT)
	{
		aggregate_add_int8_final(aggregate, finish_count, reader);
		return;
	}
	aggregate->finalfn.fn_extra = reader;
	aggregate->finalfn.fn_addr = finish_mode;
	if (contents->purpose == TO_FIND_MODE)
		return;
	(void) percentile_fractions(aggregate, &contents->fractions, &contents->nfractions);
	reader->nfractions = contents->nfractions - reader->first_fraction;
	aggregate->finalfn.fn_addr = takes_array(aggregate) ? finish_percentiles : finish_percentile;
}

static void
equip(Collector *collector)
{
	MemoryContext caller = MemoryContextSwitchTo(collector->contents.estate->es_query_cxt);

	collector->collecting.inbox = &no_inbox;
	collector->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "specjit value", ALLOCSET_SMALL_SIZES);
	if (collector->fields != NIL)
		initStringInfo(&collector->joined);
	MemoryContextSwitchTo(caller);
}

void
collector_install(Collector *collector, AggStatePerTrans pertrans)
{
	AggState *agg = collector->agg;

	equip(collector);
	collector->singles = palloc0(agg->maxsets * sizeof(Store *));
	pertrans->transfn.fn_addr = collect_value;
	pertrans->transfn.fn_extra = collector;
	for (AggStatePerAgg reader = agg->peragg; reader < agg->peragg + agg->numaggs; reader++)
	{
		if (reader->aggref != NULL && &agg->pertrans[reader->transno] == pertrans)
			install_reader(collector, reader);
	}
}

/* It has no pages, so all of its limit is for its table. */
void
collector_start_filter(Collector *collector, size_t limit)
{
	equip(collector);
	collector_begin_batch(collector, collector->contents.estate->es_query_cxt, 2 * limit);
}

Collector *
collector_of(const AggStatePerTransData *pertrans)
{
	return pertrans->transfn.fn_addr == collect_value ? pertrans->transfn.fn_extra : NULL;
}

void
collector_begin_batch(Collector *collector, MemoryContext parent, size_t limit)
{
	if (collector->batch != NULL)
		store_destroy(collector->batch);
	collector->collecting.inbox = &no_inbox;
	collector->batch = store_create(&collector->contents, parent, limit, OWNER_IN_BATCH);
}

/*
 * DataRow messages.  The server's receiver sends the description and the first rows of each run, so
 * a short result costs nothing more, and a bad format or a type with no send function gets the
 * server's error.  Nothing is kept from one run of a portal to the next.
 *
 * A row is complete before any of it is sent, so a notice that is raised meanwhile goes first.
 */
#include "client.h"

#include "access/htup_details.h"
#include "access/printtup.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "tcop/pquery.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "ir_templates/runtime/output.h"
#include "ir_templates/server/client.h"
#include "jit_plugin/base/settings.h"
#include "provider.h"

/*
 * Choosing the encoders costs about as much as they save on this many rows.  The server writes as
 * many first, or more if the planner does not expect twice that.
 */
#define SERVERS_ROWS 8
#define SERVERS_UNEXPECTED_ROWS 64

#define DATA_ROW 'D'

typedef struct Field
{
	Column column;
	Oid type;
	bool binary;
} Field;

typedef struct Client
{
	DestReceiver receiver; /* first, so that it can be cast to the whole */
	DestReceiver *server;
	const int16 *formats; /* NULL if all are text */
	int64 rows_to_wait;
	uint64 our_rows;

	MemoryContext memory; /* holds all that follows, and is NULL until then */
	MemoryContext row_memory;
	TupleDesc descriptor; /* the last that was found to match the fields */
	int count;
	Field *fields; /* NULL while the server writes the rows */
	Output output;
} Client;

/* A query does not lock its types, so one may have changed since the server looked it up. */
static bool
can_be_written(Oid type, bool binary)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	bool can;

	if (!HeapTupleIsValid(tuple))
		return false;
	can = !binary || OidIsValid(((Form_pg_type) GETSTRUCT(tuple))->typsend);
	ReleaseSysCache(tuple);
	return can;
}

/* NULL if no encoder would be used. */
static Field *
choose_fields(TupleDesc descriptor, const int16 *formats)
{
	Field *fields = palloc0(sizeof(Field) * descriptor->natts);
	bool gains = false;

	for (int i = 0; i < descriptor->natts; i++)
	{
		Field *field = &fields[i];

		field->type = TupleDescAttr(descriptor, i)->atttypid;
		field->binary = formats != NULL && formats[i] != 0;
		if (!can_be_written(field->type, field->binary))
			return NULL;
		column_init(&field->column, field->type, field->binary);
		gains |= field->column.encoder != ENCODE_SERVER;
	}
	return gains ? fields : NULL;
}

static void
take_over(Client *self, TupleDesc descriptor)
{
	MemoryContext caller = CurrentMemoryContext;

	self->memory = AllocSetContextCreate(caller, "specjit client", ALLOCSET_DEFAULT_SIZES);
	self->row_memory =
		AllocSetContextCreate(self->memory, "specjit client row", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(self->memory);
	self->descriptor = descriptor;
	self->count = descriptor->natts;
	self->fields = choose_fields(descriptor, self->formats);
	output_init(&self->output);
	MemoryContextSwitchTo(caller);
}

/* Each child of an Append has a descriptor of its own. */
static inline bool
matches_fields(Client *self, TupleDesc descriptor)
{
	if (descriptor->natts != self->count)
		return false;
	if (likely(descriptor == self->descriptor))
		return true;
	for (int i = 0; i < self->count; i++)
	{
		if (TupleDescAttr(descriptor, i)->atttypid != self->fields[i].type)
			return false;
	}
	self->descriptor = descriptor;
	return true;
}

static inline bool
client_needs_conversion(void)
{
	int encoding = pg_get_client_encoding();

	return encoding != GetDatabaseEncoding() && encoding != PG_SQL_ASCII;
}

static inline void
append_length(Output *out, int32 length)
{
	uint32 swapped = pg_hton32(length);

	output_append(out, &swapped, sizeof(swapped));
}

/* Like encode_value() in binary, this writes the length too, or else nothing. */
INLINE bool
encode_counted_text(Output *out, Datum *value, Column *column)
{
	size_t offset = output_length(out);
	uint32 length;

	if (out->converts || !output_reserve(out, sizeof(length)))
		return false;
	out->end += sizeof(length);
	if (!encode_value(out, value, column, column->encoder, false))
	{
		out->end = out->start + offset;
		return false;
	}
	length = pg_hton32(output_length(out) - offset - sizeof(length));
	memcpy(out->start + offset, &length, sizeof(length));
	return true;
}

/* The type's function may do anything, even change the client's encoding. */
static void
write_by_server(Output *out, Datum value, Field *field)
{
	Bytes bytes = column_call_server(&field->column, value, field->binary);
	char *converted = NULL;

	if (field->column.encoder == ENCODE_SERVER)
		out->converts = client_needs_conversion();
	if (out->converts && !field->binary)
		converted = pg_server_to_client(bytes.data, (int) bytes.length);
	if (converted == bytes.data)
		converted = NULL;
	if (converted != NULL)
		bytes = (Bytes) {converted, strlen(converted)};
	append_length(out, (int32) bytes.length);
	output_append(out, bytes.data, bytes.length);
	if (converted != NULL)
		pfree(converted);
}

static void
send_row(Client *self, TupleTableSlot *slot)
{
	Output *out = &self->output;
	MemoryContext caller;

	slot_getallattrs(slot);
	caller = MemoryContextSwitchTo(self->row_memory);
	out->converts = client_needs_conversion();
	out->end = out->start;
	put_big_endian(out, self->count, sizeof(int16));
	for (int i = 0; i < self->count; i++)
	{
		Field *field = &self->fields[i];
		Column *column = &field->column;
		Datum value = slot->tts_values[i];

		if (slot->tts_isnull[i])
			append_length(out, -1);
		else if (column->encoder == ENCODE_SERVER ||
				 !(field->binary ? encode_value(out, &value, column, column->encoder, true)
								 : encode_counted_text(out, &value, column)))
			write_by_server(out, value, field);
	}
	(void) pq_putmessage(DATA_ROW, out->start, output_length(out));
	MemoryContextSwitchTo(caller);
	reset_if_used(self->row_memory);
	self->our_rows++;
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	Client *self = (Client *) receiver;

	if (self->fields == NULL && self->rows_to_wait-- == 0)
		take_over(self, slot->tts_tupleDescriptor);
	if (self->fields == NULL || !matches_fields(self, slot->tts_tupleDescriptor))
		return self->server->receiveSlot(slot, self->server);
	send_row(self, slot);
	return true;
}

static void
start_receiving(DestReceiver *receiver, int operation, TupleDesc descriptor)
{
	Client *self = (Client *) receiver;

	self->server->rStartup(self->server, operation, descriptor);
}

static void
stop_receiving(DestReceiver *receiver)
{
	Client *self = (Client *) receiver;

	if (self->our_rows > 0)
		ereport(DEBUG1, (errmsg_internal("specjit wrote " UINT64_FORMAT " rows to the client",
										 self->our_rows)));
	if (self->memory != NULL)
		MemoryContextDelete(self->memory);
	self->memory = NULL;
	self->fields = NULL;
	self->our_rows = 0;
	self->server->rShutdown(self->server);
}

/* The server's receiver belongs to whoever made it. */
static void
do_nothing(DestReceiver *receiver)
{
}

/* Another library's receiver may stand in front of the server's, and claim the same destination. */
static bool
is_servers_receiver(const DestReceiver *receiver)
{
	static DestReceiver model;

	if (receiver->mydest != DestRemote && receiver->mydest != DestRemoteExecute)
		return false;
	if (model.receiveSlot == NULL)
	{
		DestReceiver *made = printtup_create_DR(DestRemote);

		model = *made;
		made->rDestroy(made);
	}
	return receiver->receiveSlot == model.receiveSlot;
}

static bool
should_write(const QueryDesc *query, uint64 count)
{
	return flags_ask_for_jit(query->estate->es_jit_flags) && settings.enable_copy &&
		   (count == 0 || count >= UINT64CONST(2) * SERVERS_ROWS) && ActivePortal != NULL &&
		   ActivePortal->queryDesc == query && is_servers_receiver(query->dest) &&
		   provider_is_active();
}

static void
run_with_receiver(ExecutorRun_hook_type run, QueryDesc *query, ScanDirection direction,
				  uint64 count EXECUTOR_RUN_EXTRA_PARAMETER)
{
	DestReceiver *server = query->dest;
	Client client = {
		.receiver = {receive_row, start_receiving, stop_receiving, do_nothing, server->mydest},
		.server = server,
		.formats = ActivePortal->formats,
		.rows_to_wait = query->plannedstmt->planTree->plan_rows >= 2 * SERVERS_ROWS
							? SERVERS_ROWS
							: SERVERS_UNEXPECTED_ROWS,
	};

	query->dest = &client.receiver;
	PG_TRY();
	{
		run(query, direction, count EXECUTOR_RUN_EXTRA_ARGUMENT);
	}
	PG_FINALLY();
	{
		query->dest = server;
	}
	PG_END_TRY();
}

void
client_run(ExecutorRun_hook_type run, QueryDesc *query, ScanDirection direction,
		   uint64 count EXECUTOR_RUN_EXTRA_PARAMETER)
{
	if (should_write(query, count))
		run_with_receiver(run, query, direction, count EXECUTOR_RUN_EXTRA_ARGUMENT);
	else
		run(query, direction, count EXECUTOR_RUN_EXTRA_ARGUMENT);
}

/*
 * The output of a COPY as a sink.  It has no node of its own, and stands above the plan's top one.
 * The kernel runs each column's encoder, and has the row sent.  A row that is returned from the top
 * node instead is the owner's to encode, into the same buffer.
 */
#include "encode.h"

#include "ir_templates/runtime/output.h"
#include "jit_plugin/pipeline/draft.h"

typedef struct EncodeSink
{
	Part part;
	Encoding *encoding;
} EncodeSink;

/* The top node also returns columns that only the plan wanted, such as a sort key. */
static const SpecNode *
lower_copied(Draft *draft, int attno)
{
	const JunkFilter *filter = draft->node->state->es_junkFilter;
	Term value =
		lower_attribute(&draft->lowering, OUTER_VAR, ExecGetResultType((PlanState *) draft->node),
						filter != NULL ? filter->jf_cleanMap[attno - 1] : (AttrNumber) attno);

	return as(&draft->lowering, value, SPEC_DATUM);
}

/* Whatever can fail comes before the first byte is written. */
static void
lower_fields(Draft *draft, Link *link)
{
	Encoding *encoding = ((EncodeSink *) link->part)->encoding;
	Lowering *lowering = &draft->lowering;
	List *fields = NIL;

	enter_scope_above(lowering, draft_take_row(draft));
	draft_add(draft, draft_expect_flag(draft, &link->ready));
	for (int i = 0; i < list_length(encoding->attnos); i++)
	{
		Column *column = &encoding->columns[i];
		const SpecNode *value = lower_copied(draft, list_nth_int(encoding->attnos, i));
		bool escaped = !encoding->binary && column_needs_escaping(column, &encoding->output);

		if (value->traits & SPEC_FALLIBLE)
			draft_add(draft, NODE(OP_EVALUATE, NULL, value));
		fields = lappend(fields, NODE(OP_FIELD,
									  IMMEDIATES(bind_pointer(lowering, column), column->encoder,
												 encoding->binary, escaped),
									  value));
	}
	draft_add_all(draft, fields);
	draft_add(draft, NODE(OP_EVALUATE, NULL,
						  LEAF(OP_send_row, bind_pointer(lowering, &encoding->output))));
}

static bool
ready(Pipeline *pipeline, Link *link)
{
	return ((EncodeSink *) link->part)->encoding->is_direct;
}

static const PartKind encode_sink = {
	.name = "encode",
	.site = {"copy", NULL, 4},
	.role = ROLE_SINK,
	.kernel = KIND_COPY,
	.lower = lower_fields,
	.ready = ready,
};

Part *
encode_create(Execution *execution, PlanState *node, Encoding *encoding)
{
	EncodeSink *self;

	if (encoding->attnos == NIL || encoding->output.converts)
		return NULL;
	self = part_create(execution, node, &encode_sink, sizeof(EncodeSink));
	self->encoding = encoding;
	return &self->part;
}

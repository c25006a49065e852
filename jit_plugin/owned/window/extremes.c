/*
 * min and max over a frame.  A value can never be the result once a better one has come after it,
 * so only those that fall away from the best are kept, and each row enters and leaves them once.
 * The server instead reads the whole frame again whenever its head moves.
 */
#include "aggregate.h"

#include "catalog/pg_type_d.h"
#include "utils/datum.h"

#include "jit_plugin/lower/facts.h"

#define FIRST_CANDIDATES 16

/* What a copy of a value takes beside its bytes, at most. */
#define COPY_OVERHEAD 32

static void
reset(WindowAggregate *self)
{
	Extremes *extremes = &self->extremes;

	extremes->first = extremes->end = extremes->bytes = 0;
	extremes->has_overflowed = false;
	extremes->last_two[0] = extremes->last_two[1] = -1;
	extremes->head = 0;
}

static inline Candidate *
candidate_at(const Extremes *extremes, uint64 index)
{
	return &extremes->ring[index & extremes->mask];
}

static inline size_t
size_of(const WindowAggregate *self, Datum value)
{
	return 2 * sizeof(Candidate) +
		   (self->state_byval ? 0 : datumGetSize(value, false, self->state_length) + COPY_OVERHEAD);
}

static inline void
drop(WindowAggregate *self, const Candidate *candidate)
{
	self->extremes.bytes -= size_of(self, candidate->value);
	if (!self->state_byval)
		pfree(DatumGetPointer(candidate->value));
}

/* Twice the old ring puts each candidate where the longer mask looks for it. */
static pg_noinline void
grow(Extremes *extremes)
{
	size_t bytes = (extremes->mask + 1) * sizeof(Candidate);

	extremes->ring = repalloc_huge(extremes->ring, 2 * bytes);
	memcpy((char *) extremes->ring + bytes, extremes->ring, bytes);
	extremes->mask = 2 * extremes->mask + 1;
}

/* The server finds that it cannot compare them only when it has two values. */
static pg_noinline void
prepare_key(WindowAggregate *self)
{
	MemoryContext caller = MemoryContextSwitchTo(self->window->node->ss.ps.state->es_query_cxt);

	key_prepare(&self->extremes.key, self->extremes.ordering, self->call->fncollation, false);
	self->extremes.is_prepared = true;
	MemoryContextSwitchTo(caller);
}

/* Of two that tie, the server keeps the later, unless they are padded strings. */
static inline bool
displaces(WindowAggregate *self, Datum value, Datum earlier)
{
	SortKey *key = &self->extremes.key;

	if (unlikely(!self->extremes.is_prepared))
		prepare_key(self);
	return key_order(key, value, false, earlier, false) < (key->bytes != BYTES_BPCHAR);
}

/* A frame whose head stays put needs only the best.  So does one that will be read again. */
static void
add(WindowAggregate *self, int64 position)
{
	Extremes *extremes = &self->extremes;
	Datum value = self->call->args[1].value;
	MemoryContext caller =
		MemoryContextSwitchTo(self->window->node->tmpcontext->ecxt_per_tuple_memory);

	extremes->last_two[0] = extremes->last_two[1];
	extremes->last_two[1] = position;
	while (extremes->end > extremes->first &&
		   displaces(self, value, candidate_at(extremes, extremes->end - 1)->value))
		drop(self, candidate_at(extremes, --extremes->end));
	extremes->has_overflowed |= extremes->bytes > (size_t) work_mem * 1024;
	if (extremes->end == extremes->first ||
		!(extremes->has_overflowed ||
		  (self->window->options & FRAMEOPTION_START_UNBOUNDED_PRECEDING)))
	{
		if (unlikely(extremes->end - extremes->first > extremes->mask))
			grow(extremes);
		MemoryContextSwitchTo(self->memory);
		if (!self->state_byval)
			value = datumCopy(value, false, self->state_length);
		*candidate_at(extremes, extremes->end++) = (Candidate) {position, value};
		extremes->bytes += size_of(self, value);
	}
	MemoryContextSwitchTo(caller);
}

/* What was dropped for want of memory was worse than all that was kept. */
static bool
move_head(WindowAggregate *self, int64 position)
{
	Extremes *extremes = &self->extremes;

	extremes->head = position;
	while (extremes->end > extremes->first &&
		   candidate_at(extremes, extremes->first)->position < position)
		drop(self, candidate_at(extremes, extremes->first++));
	return !extremes->has_overflowed || extremes->end > extremes->first;
}

/* A value that has been through the server's function comes out of it detoasted. */
static Datum
result(WindowAggregate *self, bool *isnull)
{
	const Extremes *extremes = &self->extremes;
	Datum value;

	*isnull = extremes->end == extremes->first;
	if (*isnull)
		return 0;
	value = candidate_at(extremes, extremes->first)->value;
	if (self->state_length > 0 || extremes->last_two[0] < extremes->head)
		return value;
	return PointerGetDatum(extremes->is_numeric ? PG_DETOAST_DATUM(value)
												: PG_DETOAST_DATUM_PACKED(value));
}

static const AggregateKind extremes_kind = {
	.reset = reset, .add = add, .move_head = move_head, .result = result};

/* Where the head moves, the server evaluates each argument many times, which must make no
 * difference. */
const AggregateKind *
extremes_prepare(WindowAggregate *self, const WindowFunc *function,
				 const FormData_pg_aggregate *form)
{
	Extremes *extremes = &self->extremes;

	if (!OidIsValid(form->aggsortop) || OidIsValid(form->aggminvtransfn) ||
		!key_is_known(form->aggsortop) ||
		(!(self->window->options & FRAMEOPTION_START_UNBOUNDED_PRECEDING) &&
		 risk_of(&self->window->node->ss.ps, list_make2(function->args, function->aggfilter)) ==
			 RISK_ANY))
		return NULL;
	*extremes = (Extremes) {.ordering = form->aggsortop,
							.is_numeric = function->wintype == NUMERICOID,
							.mask = FIRST_CANDIDATES - 1,
							.ring = palloc(FIRST_CANDIDATES * sizeof(Candidate))};
	key_describe(&extremes->key, form->aggsortop, function->inputcollid);
	return &extremes_kind;
}

/*
 * The transitions of DISTINCT aggregates, in the three parts that aggregate.c describes.  The set
 * stays in memory.  The second operand is true for a NULL that the aggregate must be given.
 */
#include "distinct.h"

/* A full set that has missed this many values in a row is tried with only one in so many. */
#define FUTILE_MISSES 64

/* A member that goes to the sort is harmless.  Only bytes cost enough to be worth not looking up.
 */
INLINE Sighting
look_up_unless_futile(DistinctSet *set, const SetUse *use, Datum value, Member member)
{
	Sighting sighting;

	if (member < MEMBER_TEXT || likely(!set->frozen) || use->early != NULL)
		return set_look_up(set, use->rules, value, member, true);
	if (++set->misses > FUTILE_MISSES && set->misses % FUTILE_MISSES != 0)
		return ABSENT;
	sighting = set_look_up(set, use->rules, value, member, true);
	if (sighting != ABSENT)
		set->misses = 0;
	return sighting;
}

INLINE bool
advance(AggStatePerGroup group, Datum value, bool isnull, Datum binding, Member member, bool counts)
{
	SetUse *use = (SetUse *) DatumGetPointer(binding);
	DistinctSet *set =
		counts || use->early != NULL ? set_in_state(group->transValue) : use->current;
	Sighting sighting = ABSENT;

	if (likely(set != NULL && !isnull))
		sighting = look_up_unless_futile(set, use, value, member);
	if (sighting == ABSENT && !isnull && (set == NULL || !set->frozen || use->early != NULL) &&
		specjit_set_add(use, group, value))
		sighting = ADDED;
	if (likely(sighting == SEEN_BEFORE || (sighting == ADDED && counts)))
		return true;
	if (use->early != NULL)
		return false;
	specjit_sort_value(use, value, isnull);
	return true;
}

/* Two templates, because only bytes can need detoasting, and so memory for each row. */
#define DEFINE_TEMPLATE(name) \
	AggStatePerGroup sample_##name; \
\
	void name##_load(AggStatePerGroup group, AggStatePerGroup *state, Datum binding, \
					 Member member, bool counts) \
	{ \
		*state = group; \
	} \
\
	bool name##_advance(AggStatePerGroup *state, Datum value, bool isnull, Datum binding, \
						Member member, bool counts) \
	{ \
		return advance(*state, value, isnull, binding, member, counts); \
	} \
\
	void name##_store(Frame *frame, AggStatePerGroup group, AggStatePerGroup *state, \
					  Datum binding, Member member, bool counts) \
	{ \
	}

DEFINE_TEMPLATE(distinct_words)
DEFINE_TEMPLATE(distinct_bytes)

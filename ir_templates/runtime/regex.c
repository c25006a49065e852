/*
 * Regular expressions, by a deterministic automaton that is built as it is needed.
 *
 * Its source is the server's own compiled form, so the dialect, classes and case folding cannot
 * differ.  That form is exact but for back references and lookaround, which stay the server's.  It
 * reads a mark for the start of the string, then each character's "colour", and then a mark for the
 * end; the string matches if the final state is ever reached.  Ours reads only ASCII, and gives the
 * string to the server if it comes to anything else before it has an answer.
 */
#include "ir_templates/values/like.h"

#include "common/hashfn.h"
#include "nodes/bitmapset.h"
#include "regex/regexport.h"
#include "utils/fmgrprotos.h"

/*
 * The server takes the first rows, raises any error of the pattern's, and caches what it made.  So
 * few would not repay an automaton.
 */
#define SERVERS_ROWS 32

/*
 * An automaton can have exponentially many states, and each takes 1 kB of table and a search of the
 * others.  Past either limit, the server takes every row.
 */
#define MOST_STATES 512
#define MOST_SERVERS_STATES 2048

#define ASCII 128

/* An arc of this colour takes any character. */
#define ANY_COLOUR (-2)

/* These stand for the two marks, beside the colours of characters. */
#define START_MARK (-3)
#define END_MARK (-4)

/* What a byte leads to, if that is not a state.  A state is the offset of its row in the table. */
enum
{
	UNKNOWN,
	MATCHES,
	FAILS,
	ASK_SERVER,
	FIRST_STATE = 256
};

typedef struct State
{
	Bitmapset *members; /* of the server's states */
	uint32 hash;
	bool matches_at_end;
} State;

struct Regex
{
	Datum pattern;
	Oid collation;
	bool ignores_case;
	MemoryContext memory;
	int64 rows;

	int final;
	regex_arc_t **arcs; /* from each of the server's states, up to one that leads to -1 */
	int colours[ASCII];

	uint32 start;  /* ASK_SERVER, unless there is an automaton */
	uint32 *table; /* a row of 256 for each state, after one that is not used */
	State *states;
	int nstates;
	int room;
};

Regex *
regex_create(Datum pattern, Oid collation, bool ignores_case)
{
	Regex *regex = palloc(sizeof(Regex));

	*regex = (Regex) {.pattern = pattern,
					  .collation = collation,
					  .ignores_case = ignores_case,
					  .memory = CurrentMemoryContext,
					  .start = ASK_SERVER};
	return regex;
}

static Bitmapset *
follow(const Regex *regex, const Bitmapset *members, int colour)
{
	Bitmapset *next = NULL;

	for (int state = -1; (state = bms_next_member(members, state)) >= 0;)
	{
		CHECK_FOR_INTERRUPTS();
		for (const regex_arc_t *arc = regex->arcs[state]; arc->to >= 0; arc++)
		{
			if (arc->co == colour || (arc->co == ANY_COLOUR && colour >= 0))
				next = bms_add_member(next, arc->to);
		}
	}
	return next;
}

static uint32
add_state(Regex *regex, const Bitmapset *members, uint32 hash)
{
	bool matches_at_end = bms_is_member(regex->final, follow(regex, members, END_MARK));
	MemoryContext caller = MemoryContextSwitchTo(regex->memory);
	uint32 *row;

	if (regex->nstates + 1 == regex->room)
	{
		regex->table = repalloc(regex->table, 2 * sizeof(uint32) * FIRST_STATE * regex->room);
		regex->states = repalloc(regex->states, 2 * sizeof(State) * regex->room);
		regex->room *= 2;
	}
	regex->states[regex->nstates + 1] = (State) {bms_copy(members), hash, matches_at_end};
	row = &regex->table[(size_t) FIRST_STATE * ++regex->nstates];
	for (int byte = 0; byte < FIRST_STATE; byte++)
		row[byte] = byte > 0 && byte < ASCII ? UNKNOWN : ASK_SERVER;
	MemoryContextSwitchTo(caller);
	return row - regex->table;
}

static uint32
state_for(Regex *regex, const Bitmapset *members)
{
	uint32 hash = bms_hash_value(members);

	if (members == NULL || bms_is_member(regex->final, members))
		return members == NULL ? FAILS : MATCHES;
	for (int i = 1; i <= regex->nstates; i++)
	{
		if (regex->states[i].hash == hash && bms_equal(regex->states[i].members, members))
			return i * FIRST_STATE;
	}
	if (regex->nstates + 1 < MOST_STATES)
		return add_state(regex, members, hash);
	return regex->start = ASK_SERVER;
}

/* Every byte of that colour leads to the same state. */
static pg_noinline uint32
learn_step(Regex *regex, uint32 state, uint8 byte)
{
	uint32 next = state_for(
		regex, follow(regex, regex->states[state / FIRST_STATE].members, regex->colours[byte]));

	for (int other = 1; other < ASCII; other++)
	{
		if (regex->colours[other] == regex->colours[byte])
			regex->table[state + other] = next;
	}
	return next;
}

static regex_arc_t *
copy_arcs(const regex_t *compiled, int state)
{
	int count = pg_reg_getnumoutarcs(compiled, state);
	regex_arc_t *arcs = palloc((count + 1) * sizeof(regex_arc_t));

	pg_reg_getoutarcs(compiled, state, arcs, count);
	for (regex_arc_t *arc = arcs; arc < arcs + count; arc++)
	{
		if (arc->co >= 0 && pg_reg_colorisbegin(compiled, arc->co))
			arc->co = START_MARK;
		else if (arc->co >= 0 && pg_reg_colorisend(compiled, arc->co))
			arc->co = END_MARK;
	}
	arcs[count].to = -1;
	return arcs;
}

/* A colour's characters are listed from the least.  Those that are in no list have colour 0. */
static void
copy_colours(Regex *regex, const regex_t *compiled)
{
	for (int colour = 1; colour < pg_reg_getnumcolors(compiled); colour++)
	{
		pg_wchar characters[ASCII] = {0};

		pg_reg_getcharacters(compiled, colour, characters, ASCII);
		for (int i = 0; i < ASCII; i++)
		{
			if (characters[i] < ASCII)
				regex->colours[characters[i]] = colour;
		}
	}
}

static pg_noinline void
build(Regex *regex)
{
	const regex_t *compiled = RE_compile_and_cache(
		DatumGetTextPP(regex->pattern),
		REG_ADVANCED | REG_NOSUB | (regex->ignores_case ? REG_ICASE : 0), regex->collation);
	int count = pg_reg_getnumstates(compiled);
	MemoryContext caller;

	if ((compiled->re_info & (REG_UBACKREF | REG_ULOOKAROUND)) != 0 || count > MOST_SERVERS_STATES)
		return;
	caller = MemoryContextSwitchTo(regex->memory);
	regex->final = pg_reg_getfinalstate(compiled);
	regex->arcs = palloc(count * sizeof(regex_arc_t *));
	for (int state = 0; state < count; state++)
		regex->arcs[state] = copy_arcs(compiled, state);
	copy_colours(regex, compiled);
	regex->room = 4;
	regex->table = palloc(sizeof(uint32) * FIRST_STATE * regex->room);
	regex->states = palloc(sizeof(State) * regex->room);
	MemoryContextSwitchTo(caller);
	regex->start = state_for(
		regex, follow(regex, bms_make_singleton(pg_reg_getinitialstate(compiled)), START_MARK));
}

/* While a state leads to itself, one byte's step need not wait for the last's. */
static inline uint32
run(Regex *regex, const uint8 *at, const uint8 *end)
{
	uint32 state = regex->start;

	while (state >= FIRST_STATE)
	{
		const uint32 *row = &regex->table[state];

		while (at < end && row[*at] == state)
			at++;
		if (at == end)
			return regex->states[state / FIRST_STATE].matches_at_end ? MATCHES : FAILS;
		state = likely(row[*at] != UNKNOWN) ? row[*at] : learn_step(regex, state, *at);
		at++;
	}
	return state;
}

bool
specjit_regex_matches(Regex *regex, const Slice *text)
{
	const uint8 *start = (const uint8 *) text->bytes.data;
	uint32 answer;

	if (unlikely(regex->rows++ == SERVERS_ROWS))
		build(regex);
	answer = run(regex, start, start + text->bytes.length);
	if (likely(answer != ASK_SERVER))
		return answer == MATCHES;
	return DatumGetBool(DirectFunctionCall2Coll(regex->ignores_case ? texticregexeq : textregexeq,
												regex->collation, slice_to_datum(text),
												regex->pattern));
}

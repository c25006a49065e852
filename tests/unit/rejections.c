/* Each way in which a spec can be wrong, with its message and line. */
#include <stdio.h>
#include <string.h>

#include "unit.h"

#define QUAL "(kernel kind=qual\n"
#define HEAP QUAL "(input slot=scan format=heap binding=0 "
#define PAGE "(kernel kind=aggregate (input slot=scan format=page binding=0)\n"
#define SEARCH(bounds) "(kernel kind=search\n(search backward=no " bounds "))"
#define BOUND(keys) "(bound strict=no " keys ")"
#define KEY(layout) "(key number=0 order=int " layout " byval=yes descending=no nulls_first=no)"
#define FORM(puts) "(kernel kind=form\n(form binding=0 " puts "))"
#define PUT(length, value) "(put length=" length " align=1 byval=no packable=no " value ")"
#define TIMES_4(text) text text text text
#define PRESORT(value) \
	"(kernel kind=presort\n(aggregate fallback=call (transition number=0 (advance binding=0 " value \
	"))))"
#define SHIFT "(timestamp_shift binding=1 subtract=no (null type=int))"
#define CALL(repeatable) "(call binding=2 strict=no tracked=no repeatable=" repeatable ")"
#define GUARDED(binding, value) "(is_null (guard binding=" binding " (int_datum " value ")))"
#define REQUIRE(condition) QUAL "(require " condition "))"
#define HASH "(null type=int)"
#define OPAQUE "(evaluate " CALL("no") ")"
#define OPAQUE_HASH "(as_oid " CALL("no") ")"
#define FALLIBLE "(evaluate (parameter binding=0))"
#define LAYOUT "(attributes count=1 length=4 align=4 byval=yes default=no)"
#define INNER(slot) "(input slot=" slot " format=tuple binding=0 " LAYOUT ")"
#define READ(slot) "(as_oid (column slot=" slot " attno=1))"
#define PROBE(slot, parts) "(probe binding=0 slot=" slot " matches=all yields=both " parts ")"
#define FIND_IN_SETS(count, sets, makes, parts) \
	"(find_group binding=0 count=" count " sets=" sets " makes=" makes " " parts ")"
#define FIND_GROUP(count, parts) FIND_IN_SETS(count, "1", "no", parts)
#define KEPT(length, value) "(kept length=" length " align=1 byval=no " value ")"
#define KEPT_NULL KEPT("-1", "(null type=datum)")

static const struct
{
	const char *text;
	int line;
	const char *message;
} cases[] = {
	{"", 1, "expected \"(\""},
	{"(kernal)", 1, "unknown operation \"kernal\""},
	{"(kernel)", 1, "expected \"kind=\""},
	{"(kernel kind=other)", 1, "must be one of"},
	{QUAL, 2, "to close \"kernel\" from line 1"},
	{QUAL ") x", 2, "text after the end"},
	{"(bool value=true)", 1, "cannot be outermost"},
	{QUAL "(constant binding=x))", 2, "must be a number"},
	{QUAL "(constant binding=-))", 2, "must be a number"},
	{QUAL "(constant binding=4294967296))", 2, "must be a number"},
	{REQUIRE("(is_null (constant binding=65536))"), 2, "must be from 0 to 65535"},
	{REQUIRE("(is_null (constant binding=-1))"), 2, "must be from 0 to 65535"},
	{QUAL "(bool value=true))", 2, "must be statement, not bool"},
	{REQUIRE(""), 2, "cannot have 0 operands"},
	{REQUIRE("(and)"), 2, "cannot have 0 operands"},
	{REQUIRE("(bool_not (null type=bool) (null type=bool))"), 2, "cannot have 2 operands"},
	{REQUIRE("(bool_not\n(null type=int))"), 3, "must be bool, not int"},
	{REQUIRE("(slice_to_bool (null type=datum))"), 2, "must be slice, not datum"},
	{REQUIRE("(as_bool (null type=slice))"), 2, "must be datum, not slice"},
	{REQUIRE("(is_null (null type=none))"), 2, "must be value"},
	{REQUIRE("(case (null type=bool) (null type=bool))"), 2, "needs pairs"},
	{REQUIRE("(coalesce (null type=int) (null type=bool))"), 2, "must be bool, not int"},
	{REQUIRE("(is_null (column slot=scan attno=1))"), 2, "not among the inputs"},
	{HEAP "\n"
		  "(attributes count=1 length=4 align=4 byval=yes default=no))\n"
		  "(require (is_null (column slot=scan attno=2))))",
	 4, "not among the inputs"},
	{HEAP "))", 2, "cannot have 0 operands"},
	{HEAP "(null type=int)))", 2, "not allowed here"},
	{HEAP "\n"
		  "(attributes count=1 length=4 align=3 byval=yes default=no)))",
	 3, "must be aligned"},
	{HEAP "\n"
		  "(attributes count=1 length=0 align=4 byval=yes default=no)))",
	 3, "impossible length"},
	{HEAP "\n"
		  "(attributes count=1 length=16 align=4 byval=yes default=no)))",
	 3, "impossible length"},
	{HEAP "\n"
		  "(attributes count=1664 length=4 align=4 byval=yes default=no)\n"
		  "(attributes count=1 length=4 align=4 byval=yes default=no)))",
	 2, "too many attributes"},
	{HEAP "\n"
		  "(attributes count=1 length=4 align=4 byval=yes default=no))\n"
		  "(input slot=scan format=deformed binding=0))",
	 4, "repeats a slot"},
	{PRESORT(CALL("no")), 2, "runs early"},
	{PAGE "(sieve binding=0 " SHIFT "))", 2, "runs early"},
	{PAGE "(look_ahead binding=0 " SHIFT "))", 2, "runs early"},
	{REQUIRE("(or " GUARDED("3", SHIFT) "(is_null " CALL("no") ")\n" GUARDED("4", SHIFT) ")"), 3,
	 "\"timestamp_shift\" could run twice"},
	{QUAL "(require (or (null type=bool) (is_null " CALL("no") ")))\n(evaluate " CALL("no") "))", 3,
	 "\"call\" could run twice"},
	{QUAL "(fill slot=scan))", 2, "needs an input with a layout"},
	{QUAL "(aggregate fallback=call)\n"
		  "(require (null type=bool)))",
	 2, "must be the last"},
	{QUAL "(aggregate fallback=call (transition number=0 (null type=int))))", 2,
	 "must be transition"},
	{QUAL "(aggregate fallback=rest\n" KEPT_NULL "))", 3, "\"kept\" is not allowed here"},
	{REQUIRE("(is_null (int_abs width=int4 (as_oid (interpret binding=0))))"), 2, "needs a guard"},
	{REQUIRE("(is_null (guard binding=0 (interpret binding=1)))"), 2, "cannot hold an opaque call"},
	{QUAL "(input slot=outer format=page binding=0))", 2, "only for the scan slot"},
	{PAGE "(input slot=scan format=page binding=0))", 2, "repeats a slot"},
	{PAGE "(fill slot=scan))", 2, "with a layout, in a slot"},
	{PAGE "(require (is_null (column slot=scan attno=1))))", 2, "not among the inputs"},
	{FORM(""), 2, "cannot have 0 operands"},
	{FORM("(null type=datum)"), 2, "not allowed here"},
	{FORM(PUT("-1", "")), 2, "cannot have 0 operands"},
	{FORM(PUT("-1", "(null type=int)")), 2, "must be datum, not int"},
	{FORM(PUT("-2", "(null type=datum)")), 2, "cannot hold a C string"},
	{QUAL "(input slot=scan format=tuple binding=0))", 2, "only if its slot is a number"},
	{QUAL "(input slot=outer format=tuple binding=0))", 2, "only if its slot is a number"},
	{QUAL "(input slot=3 format=deformed binding=0))", 2, "must be a tuple"},
	{QUAL INNER("2") ")", 2, "must be one of"},
	{QUAL INNER("32") ")", 2, "too great a number for its slot"},
	{QUAL "(evaluate " READ("99999") "))", 2, "too great a number for its slot"},
	{QUAL INNER("3") "(fill slot=3))", 2, "with a layout, in a slot"},
	{QUAL "(consume emits=no)\n(passed))", 2, "must be the last statement"},
	{QUAL "(aggregate fallback=rest)\n(passed) (consume emits=no))", 2, "but for \"consume\""},
	{QUAL "(passed (passed)))", 2, "cannot have 1 operands"},
	{QUAL "(expect " HASH "))", 2, "must be bool, not int"},
	{QUAL "(tally number=256))", 2, "too great a number"},
	{QUAL OPAQUE FALLIBLE ")", 1, "needs a guard"},
	{QUAL OPAQUE "(expect (null type=bool)))", 1, "needs a guard"},
	{QUAL OPAQUE FIND_GROUP("1", HASH KEPT_NULL) ")", 1, "needs a guard"},
	{QUAL "(look_ahead binding=0 " HASH "))", 2, "needs a page"},
	{PAGE "(input slot=outer format=deformed binding=1)(look_ahead binding=0 " READ("outer") "))",
	 2, "can read no other"},
	{PAGE "(look_ahead binding=0 (key_hash_numeric (null type=datum))))", 2, "cannot allocate"},
	{PAGE "(sieve binding=0 (null type=bool)))", 2, "must be int, not bool"},
	{PAGE "(defer binding=0))", 2, "cannot have 0 operands"},
	{PAGE "(defer binding=0 " HASH OPAQUE "))", 2, "cannot hold an opaque call"},
	{PAGE "(defer binding=0 " HASH "\n(consume emits=no)))", 3, "not allowed here"},
	{PAGE PROBE("3", "") ")", 2, "cannot have 0 operands"},
	{PAGE PROBE("3", "(null type=datum)") ")", 2, "must be int, not datum"},
	{PAGE PROBE("3", OPAQUE_HASH) ")", 2, "cannot hold an opaque call"},
	{PAGE PROBE("inner", HASH) ")", 2, "needs a numbered slot of its own"},
	{PAGE PROBE("3", HASH) "\n" PROBE("3", HASH) ")", 3, "needs a numbered slot of its own"},
	{PAGE PROBE("3", HASH "\n" PROBE("4", HASH)) ")", 3, "not allowed here"},
	{PAGE PROBE("3", HASH "(null type=bool)") ")", 2, "not allowed here"},
	{PAGE PROBE("3", HASH "(evaluate " READ("3") ")") ")", 2, "not among the inputs"},
	{PAGE INNER("3") PROBE("3", READ("3")) ")", 2, "comes before the probe"},
	{PAGE INNER("3") "(evaluate " READ("3") ")\n" PROBE("3", HASH) ")", 2,
	 "comes before the probe"},
	{PAGE FIND_GROUP("2", HASH KEPT_NULL) ")", 2, "cannot have 2 operands"},
	{PAGE FIND_GROUP("1", KEPT_NULL KEPT_NULL) ")", 2, "must be int, not structure"},
	{PAGE FIND_GROUP("1", HASH "(null type=datum)") ")", 2, "not allowed here"},
	{PAGE FIND_GROUP("1", OPAQUE_HASH KEPT_NULL) ")", 2, "cannot hold an opaque call"},
	{PAGE FIND_GROUP("1", HASH KEPT("-1", HASH)) ")", 2, "must be datum, not int"},
	{PAGE FIND_GROUP("1", HASH KEPT("-2", "(null type=datum)")) ")", 2, "cannot hold a C string"},
	{PAGE FIND_IN_SETS("1", "0", "yes", HASH KEPT_NULL) ")", 2, "must be from 1 to 4096"},
	{PAGE FIND_IN_SETS("65", "2", "yes", HASH KEPT_NULL) ")", 2, "too many keys for grouping sets"},
	{PAGE FIND_IN_SETS("64", "2", "yes", HASH KEPT_NULL) ")", 2, "cannot have 2 operands"},
	{PAGE FIND_IN_SETS("65", "1", "yes", HASH KEPT_NULL) ")", 2, "cannot have 2 operands"},
	{QUAL "(contend (null type=datum)))", 2, "must be bool, not datum"},
	{"(kernel kind=search)", 1, "cannot have 0 operands"},
	{"(kernel kind=search (fill slot=scan))", 1, "not allowed here"},
	{QUAL "(search backward=no " BOUND("") BOUND("") "))", 2, "must be statement, not structure"},
	{SEARCH(BOUND("")), 2, "cannot have 1 operands"},
	{SEARCH(BOUND("") KEY("length=4 align=4")), 2, "\"key\" is not allowed here"},
	{SEARCH(BOUND("") BOUND(KEPT_NULL)), 2, "not allowed here"},
	{SEARCH(BOUND("") BOUND(KEY("length=4 align=3"))), 2, "must be aligned"},
	{SEARCH(BOUND("") BOUND(KEY("length=16 align=4"))), 2, "impossible length"},
	{SEARCH(BOUND("") BOUND(TIMES_4(TIMES_4(BOUND("") BOUND(""))) BOUND(""))), 2,
	 "cannot have 33 operands"},
};

/* The nearest specs to some of those that are right. */
static const char *const accepted[] = {
	QUAL OPAQUE "(passed)" FALLIBLE ")",
	QUAL "(aggregate fallback=rest) (consume emits=no))",
	QUAL "(tally number=255))",
	PAGE "(look_ahead binding=0 (key_hash_in_place of=text (null type=datum))))",
	PAGE INNER("31") PROBE("31", HASH "(evaluate " READ("31") ")") ")",
	PAGE FIND_GROUP("1", HASH KEPT_NULL KEPT_NULL) ")",
	QUAL OPAQUE FIND_IN_SETS("1", "1", "yes", HASH KEPT_NULL) ")",
	PRESORT(CALL("yes")),
};

void
test_rejections(void)
{
	static const char with_nul[] = "(kernel kind=qual\0)";
	char long_word[1000];
	SpecError error;

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
	{
		if (!CHECK(parse(cases[i].text, &error) == NULL && error.line == cases[i].line &&
				   strstr(error.message, cases[i].message) != NULL))
			printf("%s\ngave line %d: %s\n", cases[i].text, error.line, error.message);
	}

	for (size_t i = 0; i < sizeof(accepted) / sizeof(accepted[0]); i++)
	{
		if (!CHECK(parse(accepted[i], &error) != NULL))
			printf("%s\ngave line %d: %s\n", accepted[i], error.line, error.message);
	}

	CHECK(parse_bytes(with_nul, sizeof(with_nul) - 1, &error) == NULL);

	memset(long_word, 'x', sizeof(long_word));
	long_word[0] = '(';
	CHECK(parse_bytes(long_word, sizeof(long_word), &error) == NULL);
	CHECK(strlen(error.message) < 80);
}

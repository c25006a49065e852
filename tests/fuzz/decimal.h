/* The slow reference for numerics: one byte for each decimal digit, and none of specjit's code. */
#ifndef SPECJIT_DECIMAL_H
#define SPECJIT_DECIMAL_H

#include "postgres.h"

/* Digits on each side of the point.  It is more than the short form's scale and weight reach. */
#define SIDE 280

/* In their order. */
typedef enum DecimalKind
{
	MINUS_INFINITE,
	FINITE,
	PLUS_INFINITE,
	NOT_A_NUMBER
} DecimalKind;

typedef struct Decimal
{
	DecimalKind kind;
	bool negative; /* ignored in a zero */
	int scale;	   /* every digit beyond it is zero */
	uint8 digits[2 * SIDE];
} Decimal;

/* The value in units of its scale.  False unless its magnitude is below 2^127. */
extern bool decimal_to_integer(const Decimal *value, int128 *result);

extern int decimal_compare(const Decimal *a, const Decimal *b);

/*
 * The server's format for it.  A cluster that has been through pg_upgrade may hold the long form
 * of a value that fits the short one.  The datum ends its block, and has eight bytes before it.
 */
extern Datum decimal_store(const Decimal *value, bool long_form, bool short_header);

#endif

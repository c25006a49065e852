/* Setting up the encoders of ir_templates/operators/output.h, in the current memory context. */
#ifndef SPECJIT_RUNTIME_OUTPUT_H
#define SPECJIT_RUNTIME_OUTPUT_H

#include "ir_templates/operators/output.h"
#include "ir_templates/values/slice.h"

/* Sets the top bit of the first byte that is less than the bound, and perhaps of later ones. */
static inline uint64
bytes_below(uint64 word, uint8 bound)
{
	return (word - EVERY_BYTE(bound)) & ~word & EVERY_BYTE(0x80);
}

extern void output_init(Output *out);

/* A string of the database's, in the output's encoding.  Both end with a zero byte. */
extern Bytes output_convert(const Output *out, Bytes text);

/* Appends a string as a field of text or CSV, and leaves a byte free. */
extern void output_append_field(Output *out, const char *string, bool force_quote);

/* The value's external form, from the type's own function, in the current memory context. */
extern Bytes column_call_server(Column *column, Datum value, bool binary);

/* The type must have an output function, or for binary a send function. */
extern void column_init(Column *column, Oid type, bool binary);

/* Could any value that our encoder writes for the column need COPY's escapes or quotes? */
extern bool column_needs_escaping(const Column *column, const Output *out);

#endif

/* Setting up the encoders of ir_templates/output.h, in the current memory context. */
#ifndef SPECJIT_RUNTIME_OUTPUT_H
#define SPECJIT_RUNTIME_OUTPUT_H

#include "ir_templates/output.h"

extern void output_init(Output *out);

/* Appends, and leaves at least one byte free. */
extern void output_append(Output *out, const char *data, size_t length);

/* The type must have an output function, or for binary a send function. */
extern void column_init(Column *column, Oid type, bool binary);

/* Could any value that our encoder writes for the column need COPY's escapes or quotes? */
extern bool column_needs_escaping(const Column *column, const Output *out);

#endif

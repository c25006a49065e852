/* A format of to_char whose fields are all numbers of a fixed width, or English abbreviations. */
#ifndef SPECJIT_FORMAT_H
#define SPECJIT_FORMAT_H

#include "bytes.h"

typedef struct TimeFormat TimeFormat;

/* In the current memory context.  NULL for any other format. */
extern TimeFormat *format_parse(Bytes text);

/*
 * Of a local time.  It is good until the next call, and has no data unless the year has four
 * digits.
 */
RUNTIME Bytes specjit_format_timestamp(TimeFormat *format, int64 timestamp);

#endif

/*
 * The enums that immediates.def declares.  Templates, lowering, the spec's parser and the compiler
 * all take them from here, so they agree on what each word means.  No server header here.
 */
#ifndef SPECJIT_IMMEDIATES_H
#define SPECJIT_IMMEDIATES_H

/* clang-format off */
#define NUMBER(symbol, ...) symbol,
#define FLAG(symbol, ...) symbol,
#define CHOICE(symbol, ...) symbol,
typedef enum SpecImmediate
{
	IMM_NONE,
#include "immediates.def"
} SpecImmediate;
#undef NUMBER
#undef FLAG
#undef CHOICE

#define NUMBER(...)
#define FLAG(...)
#define CHOICE(symbol, name, type, words) typedef enum type { words } type;
#define WORD(constant, word) constant,
#define NO_WORD(constant) constant,
#include "immediates.def"
#undef NUMBER
#undef FLAG
#undef CHOICE
#undef WORD
#undef NO_WORD
/* clang-format on */

#endif

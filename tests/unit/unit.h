/* What the unit tests share.  A failed check is reported, and the run goes on. */
#ifndef SPECJIT_UNIT_H
#define SPECJIT_UNIT_H

#include "jit_plugin/spec/spec.h"

#define CHECK(condition) check(condition, __FILE__, __LINE__, #condition)

extern bool check(bool passed, const char *file, int line, const char *what);

/* Never NULL.  Everything is freed when the run ends. */
extern void *allocate(size_t size);

/* Parses a copy that has no terminator, so that a sanitizer sees a read beyond the end. */
extern const SpecNode *parse_bytes(const char *text, size_t length, SpecError *error);
extern const SpecNode *parse(const char *text, SpecError *error);

extern void test_hash(void);
extern void test_limits(void);
extern void test_rejections(void);
extern void test_round_trip(void);

#endif

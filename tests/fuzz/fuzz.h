/* What the libFuzzer targets share. */
#ifndef SPECJIT_FUZZ_H
#define SPECJIT_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Ends the run, after which libFuzzer saves the input. */
#define REQUIRE(condition) ((condition) ? (void) 0 : fuzz_fail(#condition, __FILE__, __LINE__))

extern void fuzz_fail(const char *condition, const char *file, int line) __attribute__((noreturn));

/* Each block is exactly as large as was asked, so that ASan sees any overrun. */
extern void *fuzz_allocate(size_t size);

/* Each target defines this.  What it allocates is freed when it returns. */
extern void fuzz_one(const uint8_t *data, size_t size);

#endif

/*
 * The kernel cache on disk, as the library and the supervisor both see it.  Paths are relative to
 * the data directory.
 *
 *   NAME.so          the shared object, then its key, then an EntryTrailer
 *   NAME.failed      why it could not be compiled; renamed NAME.logged by the backend that logs it
 *   jobs/NAME.job    the key of a running compile, locked with flock for as long as that lasts
 *   jobs/NAME.tmp*   what the compile is writing
 *
 * A key is a spec, after a comment that names the build, the server and the processor.  A NAME is a
 * hash of that comment, a dash, and a hash of the key.  An entry is replaced only if it was
 * compiled quickly, and then by the same kernel, optimised.
 */
#ifndef SPECJIT_FORMAT_H
#define SPECJIT_FORMAT_H

#include "jit_plugin/spec/spec.h"

/* Base backups, pg_rewind and pg_checksums skip this name, and a restart keeps it. */
#define CACHE_PARENT "base"
#define CACHE_DIRECTORY CACHE_PARENT "/pgsql_tmp_specjit"
#define JOBS_DIRECTORY CACHE_DIRECTORY "/jobs"

/* A cache that others could write to is renamed to this and six characters, and then removed. */
#define SET_ASIDE_PREFIX CACHE_DIRECTORY ".untrusted."

#define NAME_PREFIX_LENGTH 8
#define NAME_LENGTH (NAME_PREFIX_LENGTH + 1 + 16)

/* How long a failed spec is left alone. */
#define RETRY_SECONDS 300

#define MESSAGE_SIZE 400

typedef struct EntryTrailer
{
	uint64_t key_length;
	uint64_t is_quick;
	SpecHash checksum; /* of every byte before this field */
} EntryTrailer;

/* The supervisor of a compile for the cache adds to this, in the file that is its standard output.
 */
typedef struct Meter
{
	int64_t microseconds; /* of CPU time */
	int64_t evictions;
} Meter;

/* The supervisor's arguments. */
enum
{
	ARGUMENT_COMPILER = 1,
	ARGUMENT_NAME,
	ARGUMENT_STAGE, /* the two below go to the cache, and any other to standard output */
	ARGUMENT_BUILD,
	ARGUMENT_CPU,
	ARGUMENT_POSTMASTER,
	ARGUMENT_TIMEOUT_MS,
	ARGUMENT_CACHE_KB,
	ARGUMENT_COUNT
};

#define STAGE_OPTIMISED "shared"
#define STAGE_QUICK "quick"

#endif

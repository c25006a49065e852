/*
 * Reading the cache on disk, which format.h describes.  Nothing here raises an error for a fault of
 * the disk: causes are returned as text, in the current memory context.
 */
#ifndef SPECJIT_DISK_H
#define SPECJIT_DISK_H

#include "postgres.h"

#include <sys/stat.h>

#include "nodes/pg_list.h"

#include "format.h"

typedef struct DiskEntry
{
	char *key;
	char *object; /* aligned as palloc aligns */
	size_t object_size;
	bool is_quick;
	struct stat status;
} DiskEntry;

typedef enum DiskResult
{
	DISK_FOUND,
	DISK_ABSENT,
	DISK_DAMAGED, /* compiling it again will help */
	DISK_FAULT	  /* it will not */
} DiskResult;

/* The comment that starts each key. */
extern const char *disk_key_prefix(void);

/* Fills in NAME_LENGTH + 1 bytes. */
extern void disk_name(const char *key, char *name);

/* Reads an entry into the current memory context, and checks that it is whole. */
extern DiskResult disk_read(const char *name, DiskEntry *entry, char **cause);

/* The same for an entry that is to be run: it must have this key, and a private directory. */
extern DiskResult disk_fetch(const char *name, const char *key, DiskEntry *entry, char **cause);

/*
 * Why this kernel lately failed to compile, or NULL.  *first is true for one caller in the cluster.
 */
extern char *disk_failure(const char *name, bool *first);

/* The names of this build's entries.  May raise errors. */
extern List *disk_list(void);

/*
 * Removes every entry and record of failure, and returns the number of entries.  May raise errors.
 */
extern int64 disk_clear(void);

/* Is the entry the very file that it was?  An optimised one replaces it under the same name. */
extern bool disk_still_has(const char *name, ino_t file, off_t size);

#endif

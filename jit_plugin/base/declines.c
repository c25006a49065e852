/* The lock is held only to search a short array of hashes, and to copy. */
#include "declines.h"

#include "common/hashfn.h"
#include "utils/ascii.h"

bool
decline_is_harmless(const char *reason)
{
	static const char *const harmless[] = {IS_TRIVIAL,	 ONLY_COPIES, ALREADY_TUPLES,
										   SORTS_VALUES, HAS_NO_KEYS, BITMAP_SEARCHES,
										   NEEDS_BATCHES};

	for (int i = 0; reason != NULL && i < lengthof(harmless); i++)
	{
		if (strcmp(reason, harmless[i]) == 0)
			return true;
	}
	return false;
}

/* The place that has this hash, or else the one to give it. */
static int
find_place(const Declines *declines, uint64 hash)
{
	int least = 0;

	for (int i = 0; i < declines->count; i++)
	{
		if (declines->hashes[i] == hash)
			return i;
	}
	if (declines->count < MOST_DECLINES)
		return declines->count;
	for (int i = 1; i < MOST_DECLINES; i++)
	{
		if (declines->entries[i].rows < declines->entries[least].rows)
			least = i;
	}
	return least;
}

/* It will be read in databases of any encoding, so only ASCII is kept. */
void
declines_add(Declines *declines, const char *site, const char *reason, double rows)
{
	Decline first = {0};
	uint64 hash;
	int place;

	if (reason == NULL || decline_is_harmless(reason))
		return;
	strlcpy(first.site, site != NULL ? site : "", sizeof(first.site));
	ascii_safe_strlcpy(first.reason, reason, sizeof(first.reason));
	hash = hash_bytes_extended((const unsigned char *) &first, offsetof(Decline, times), 0);

	SpinLockAcquire(&declines->lock);
	place = find_place(declines, hash);
	if (place == declines->count || declines->hashes[place] != hash)
		declines->entries[place] = first;
	declines->count += place == declines->count;
	declines->hashes[place] = hash;
	declines->entries[place].times++;
	declines->entries[place].rows += rows;
	SpinLockRelease(&declines->lock);
}

Declines *
declines_copy(Declines *declines)
{
	Declines *copy = palloc0(sizeof(Declines));

	SpinLockAcquire(&declines->lock);
	copy->count = declines->count;
	memcpy(copy->entries, declines->entries, sizeof(Decline) * declines->count);
	SpinLockRelease(&declines->lock);
	return copy;
}

void
declines_clear(Declines *declines)
{
	SpinLockAcquire(&declines->lock);
	declines->count = 0;
	SpinLockRelease(&declines->lock);
}

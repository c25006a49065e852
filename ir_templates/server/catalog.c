/* The look-ups that catalog.h describes, for each supported server. */
#include "catalog.h"

#include "access/htup_details.h"
#include "access/nbtree.h"
#include "access/xact.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_database.h"
#include "catalog/pg_proc_d.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

bool
type_exists(Oid type)
{
	return is_built_in(type) || SearchSysCacheExists1(TYPEOID, ObjectIdGetDatum(type));
}

bool
function_exists(Oid function)
{
	return is_built_in(function) || SearchSysCacheExists1(PROCOID, ObjectIdGetDatum(function));
}

bool
is_enum(Oid type)
{
	return !is_built_in(type) && type_is_enum(type);
}

bool
may_execute(Oid function)
{
	if (!function_exists(function))
		return false;
#if PG_VERSION_NUM >= 160000
	return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#else
	return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

static bool
collation_passes(Oid collation, bool (*test)(HeapTuple))
{
	HeapTuple row = SearchSysCache1(COLLOID, ObjectIdGetDatum(collation));
	bool passes;

	if (!HeapTupleIsValid(row))
		return false;
	passes = test(row);
	ReleaseSysCache(row);
	return passes;
}

static bool
is_deterministic(HeapTuple row)
{
	return ((Form_pg_collation) GETSTRUCT(row))->collisdeterministic;
}

bool
collation_equates_bytes(Oid collation)
{
	return collation_passes(collation, is_deterministic);
}

/* From the row alone: the server's own test opens the locale, which can fail or warn. */
static bool
names_byte_order(HeapTuple row)
{
	char provider = ((Form_pg_collation) GETSTRUCT(row))->collprovider;
	bool isnull;
	Datum datum = SysCacheGetAttr(COLLOID, row, Anum_pg_collation_collcollate, &isnull);
	const char *locale = isnull ? "" : TextDatumGetCString(datum);

#if PG_VERSION_NUM >= 170000
	if (provider == COLLPROVIDER_BUILTIN)
		return true;
#endif
	return provider == COLLPROVIDER_LIBC &&
		   (strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0);
}

bool
collation_orders_bytes(Oid collation)
{
	if (collation != DEFAULT_COLLATION_OID)
		return collation_passes(collation, names_byte_order);
#if PG_VERSION_NUM >= 180000
	return pg_newlocale_from_collation(collation)->collate_is_c;
#else
	return lc_collate_is_c(collation);
#endif
}

#if PG_VERSION_NUM >= 170000
#define ICU_LOCALE(is_default) \
	((is_default) ? Anum_pg_database_datlocale : Anum_pg_collation_colllocale)
#else
#define ICU_LOCALE(is_default) \
	((is_default) ? Anum_pg_database_daticulocale : Anum_pg_collation_colliculocale)
#endif

static bool
asks_to_reorder(int cache, HeapTuple row, AttrNumber column)
{
	bool isnull;
	Datum datum = SysCacheGetAttr(cache, row, column, &isnull);
	char *words = isnull ? pstrdup("") : TextDatumGetCString(datum);

	for (char *at = words; *at != '\0'; at++)
		*at = *at == '_' ? '-' : (char) pg_ascii_tolower((unsigned char) *at);
	return strstr(words, "-kr-") != NULL || strstr(words, "reorder") != NULL;
}

IcuKind
collation_icu_kind(Oid collation)
{
	bool is_default = collation == DEFAULT_COLLATION_OID;
	int cache = is_default ? DATABASEOID : COLLOID;
	HeapTuple row = SearchSysCache1(cache, ObjectIdGetDatum(is_default ? MyDatabaseId : collation));
	IcuKind kind = ICU_NONE;

	if (!HeapTupleIsValid(row))
		return ICU_NONE;
	if ((is_default ? ((Form_pg_database) GETSTRUCT(row))->datlocprovider
					: ((Form_pg_collation) GETSTRUCT(row))->collprovider) == COLLPROVIDER_ICU)
		kind = asks_to_reorder(cache, row, ICU_LOCALE(is_default)) ? ICU_REORDERED : ICU_PLAIN;
#if PG_VERSION_NUM >= 160000
	if (kind == ICU_PLAIN)
	{
		AttrNumber rules =
			is_default ? Anum_pg_database_daticurules : Anum_pg_collation_collicurules;

		if (!heap_attisnull(row, rules, NULL))
			kind = asks_to_reorder(cache, row, rules) ? ICU_REORDERED : ICU_WITH_RULES;
	}
#endif
	ReleaseSysCache(row);
	return kind;
}

/*
 * A snapshot that is older than the key can see rows from before it.  One that lasts for a whole
 * transaction can see a row that another has deleted, beside the one that it has put in its place.
 */
Bitmapset *
primary_key_under(Relation table, Snapshot snapshot)
{
	Bitmapset *columns = NULL;
	const FormData_pg_index *key;
	HeapTuple row;

	if (!table->rd_indexvalid)
		list_free(RelationGetIndexList(table));
	if (snapshot->snapshot_type != SNAPSHOT_MVCC ||
		(IsolationUsesXactSnapshot() && TransactionIdIsValid(GetTopTransactionIdIfAny())) ||
		!HeapTupleIsValid(row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(table->rd_pkindex))))
		return NULL;
	key = (const FormData_pg_index *) GETSTRUCT(row);
	if (key->indisprimary && key->indimmediate && key->indisvalid && !key->indisexclusion &&
		TransactionIdPrecedes(HeapTupleHeaderGetXmin(row->t_data), snapshot->xmin))
	{
		for (int i = 0; i < key->indnkeyatts; i++)
			columns = bms_add_member(columns, key->indkey.values[i]);
	}
	ReleaseSysCache(row);
	return columns;
}

Oid
ordering_comparator(Oid ordering)
{
	Oid family;
	Oid type;
#if PG_VERSION_NUM >= 180000
	CompareType direction;
#else
	int16 direction;
#endif

	if (!get_ordering_op_properties(ordering, &family, &type, &direction))
		return InvalidOid;
	return get_opfamily_proc(family, type, type, BTORDER_PROC);
}

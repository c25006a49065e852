-- A new installation runs this too, after the script for 1.0.
--
-- explain() and stats() gain columns.  DDL can change a result's type only by dropping the function,
-- which loses its grants, owner and settings.  Granting again here would not do: the server records
-- what an extension's script grants as the extension's own, and pg_dump leaves that out.  So the
-- functions' rows are changed in place.

\echo Use "ALTER EXTENSION specjit UPDATE TO '1.1'" to load this file. \quit

-- The schema may have been made by another role, whose functions and operators would be found first.
SET LOCAL search_path = pg_catalog, pg_temp;

-- What was built on an old result must be made again, as it would if the function were dropped.
DO $$
DECLARE
    function regprocedure;
    dependents text;
BEGIN
    FOREACH function IN ARRAY ARRAY['specjit.explain(text)', 'specjit.stats()'] LOOP
        SELECT string_agg(DISTINCT pg_describe_object(classid, objid, 0), E'\n') INTO dependents
        FROM pg_depend
        WHERE refclassid = 'pg_proc'::regclass AND refobjid = function
          AND objid NOT IN (SELECT oid FROM pg_rewrite WHERE ev_class = 'specjit.stats'::regclass);

        IF dependents IS NOT NULL THEN
            RAISE dependent_objects_still_exist USING
                MESSAGE = format('cannot add columns to specjit.%s because other objects depend on it',
                                 function),
                DETAIL = dependents,
                HINT = 'Drop those objects, update the extension, and create them again.';
        END IF;
    END LOOP;
END
$$;

UPDATE pg_catalog.pg_proc
SET proargnames = proargnames || added.names,
    proallargtypes = proallargtypes || added.types::oid[],
    proargmodes = proargmodes || array_fill('t'::"char", ARRAY[cardinality(added.names)])
FROM (VALUES
    ('specjit.explain(text)'::regprocedure, '{pipeline, part, calls, worker_rows, statement}'::text[],
     '{int4, text, text, int8, text}'::regtype[]),
    ('specjit.stats()', '{compile_time, evictions, stats_reset}', '{float8, int8, timestamptz}')
) AS added (function, names, types)
WHERE oid = added.function;

CREATE OR REPLACE VIEW specjit.stats AS SELECT * FROM specjit.stats();

-- These are not overloads, as "GRANT EXECUTE ON FUNCTION specjit.explain" would then be ambiguous.
CREATE FUNCTION specjit.ir_with(query text, stage text, VARIADIC parameters "any")
RETURNS SETOF text
AS 'MODULE_PATHNAME', 'specjit_ir' LANGUAGE C;

CREATE FUNCTION specjit.explain_with(query text, VARIADIC parameters "any")
RETURNS TABLE (
    node_id int, node text, site text, kernel text, source text, rows bigint, handed_back bigint,
    dropped bigint, batches bigint, batch_avg float8, batch_min int, batch_max int, reason text,
    pipeline int, part text, calls text, worker_rows bigint, statement text)
AS 'MODULE_PATHNAME', 'specjit_explain' LANGUAGE C;

CREATE FUNCTION specjit.declines()
RETURNS TABLE (site text, reason text, times bigint, rows bigint)
AS 'MODULE_PATHNAME', 'specjit_declines' LANGUAGE C ROWS 20;

CREATE FUNCTION specjit.reset_stats()
RETURNS void
AS 'MODULE_PATHNAME', 'specjit_reset_stats' LANGUAGE C;

CREATE VIEW specjit.declines AS SELECT * FROM specjit.declines() ORDER BY rows DESC, times DESC;

REVOKE ALL ON FUNCTION specjit.ir_with, specjit.explain_with, specjit.declines, specjit.reset_stats
FROM PUBLIC;

GRANT EXECUTE ON FUNCTION specjit.stats(), specjit.declines() TO pg_monitor;
GRANT SELECT ON specjit.stats, specjit.declines TO pg_monitor;
GRANT USAGE ON SCHEMA specjit TO pg_monitor;

-- Those recorded all that users had granted on the older objects as the extension's own too.  So
-- that pg_dump keeps users' grants, ours are recorded again while theirs are set aside.
DO $$
DECLARE
    of_function aclitem[] := proacl FROM pg_proc WHERE oid = 'specjit.stats()'::regprocedure;
    of_view aclitem[] := relacl FROM pg_class WHERE oid = 'specjit.stats'::regclass;
    of_schema aclitem[] := nspacl FROM pg_namespace WHERE nspname = 'specjit';
BEGIN
    UPDATE pg_proc SET proacl = ARRAY[makeaclitem(proowner, proowner, 'EXECUTE', false)]
    WHERE oid = 'specjit.stats()'::regprocedure;
    UPDATE pg_class SET relacl = NULL WHERE oid = 'specjit.stats'::regclass;
    UPDATE pg_namespace SET nspacl = NULL WHERE nspname = 'specjit';

    GRANT EXECUTE ON FUNCTION specjit.stats() TO pg_monitor;
    GRANT SELECT ON specjit.stats TO pg_monitor;
    GRANT USAGE ON SCHEMA specjit TO pg_monitor;

    UPDATE pg_proc SET proacl = of_function WHERE oid = 'specjit.stats()'::regprocedure;
    UPDATE pg_class SET relacl = of_view WHERE oid = 'specjit.stats'::regclass;
    UPDATE pg_namespace SET nspacl = of_schema WHERE nspname = 'specjit';
END
$$;

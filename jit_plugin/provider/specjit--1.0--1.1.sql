-- Adds the columns "pipeline", "part" and "calls" to the end of explain()'s result.
--
-- DDL can change a result's type only by dropping the function, which loses its grants, owner and
-- settings.  Granting again here would not do: the server records what an extension's script grants
-- as the extension's own, and pg_dump leaves that out.  So the function's row is changed in place.

\echo Use "ALTER EXTENSION specjit UPDATE TO '1.1'" to load this file. \quit

-- What was built on the old result must be made again, as it would if the function were dropped.
DO $$
DECLARE
    dependents text;
BEGIN
    SELECT string_agg(DISTINCT pg_describe_object(classid, objid, 0), E'\n') INTO dependents
    FROM pg_depend
    WHERE refclassid = 'pg_proc'::regclass AND refobjid = 'specjit.explain(text)'::regprocedure;

    IF dependents IS NOT NULL THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = 'cannot add columns to specjit.explain(text) because other objects depend on it',
            DETAIL = dependents,
            HINT = 'Drop those objects, update the extension, and create them again.';
    END IF;
END
$$;

UPDATE pg_catalog.pg_proc
SET proargnames = proargnames || ARRAY['pipeline', 'part', 'calls'],
    proallargtypes = proallargtypes || ARRAY['int4'::regtype, 'text'::regtype, 'text'::regtype]::oid[],
    proargmodes = proargmodes || ARRAY['t', 't', 't']::"char"[]
WHERE oid = 'specjit.explain(text)'::regprocedure;

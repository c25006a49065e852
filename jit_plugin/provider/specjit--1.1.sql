\echo Use "CREATE EXTENSION specjit" to load this file. \quit

CREATE FUNCTION ir(query text, stage text DEFAULT 'llvm-opt')
RETURNS SETOF text
AS 'MODULE_PATHNAME', 'specjit_ir' LANGUAGE C STRICT;

CREATE FUNCTION explain(query text)
RETURNS TABLE (
    node_id int, node text, site text, kernel text, source text, rows bigint, handed_back bigint,
    dropped bigint, batches bigint, batch_avg float8, batch_min int, batch_max int, reason text,
    pipeline int, part text, calls text)
AS 'MODULE_PATHNAME', 'specjit_explain' LANGUAGE C STRICT;

CREATE FUNCTION kernels()
RETURNS TABLE (
    kernel text, kind text, bytes bigint, last_used timestamptz, loaded_here bool, spec text)
AS 'MODULE_PATHNAME', 'specjit_kernels' LANGUAGE C ROWS 100;

CREATE FUNCTION stats()
RETURNS TABLE (
    scope text, lowered bigint, declined bigint, memory_hits bigint, disk_loads bigint,
    compiles bigint, failures bigint, unloads bigint, retired bigint, rows bigint,
    handed_back bigint)
AS 'MODULE_PATHNAME', 'specjit_stats' LANGUAGE C ROWS 1;

CREATE FUNCTION reset_cache()
RETURNS bigint
AS 'MODULE_PATHNAME', 'specjit_reset_cache' LANGUAGE C;

CREATE VIEW kernels AS SELECT * FROM kernels();
CREATE VIEW stats AS SELECT * FROM stats();

REVOKE ALL ON FUNCTION ir(text, text), explain(text), kernels(), stats(), reset_cache() FROM PUBLIC;

-- For "make installcheck": proves that a running server compiles a kernel with the installed files,
-- and that its answer is that of jit = off. It needs a superuser, and is rolled back.

\set ON_ERROR_STOP on
begin;
create extension if not exists specjit;
set local jit = on;
set local jit_above_cost = 0;
set local specjit.mode = eager;

create temporary table specjit_installcheck as
select i % 3 as k, (i / 100.0)::numeric(18, 2) as amount from generate_series(1, 10000) i;

do $$
declare
    query constant text := 'select array_agg(t order by k)::text from (
        select k, sum(amount) from pg_temp.specjit_installcheck where amount > 10 group by k) t';
    compiled text;
    interpreted text;
begin
    if current_setting('jit_provider') <> 'specjit' then
        raise 'jit_provider is %', current_setting('jit_provider')
            using hint = 'Set it to specjit in postgresql.conf, and restart.';
    end if;
    if not exists (select from specjit.explain(query) where kernel <> 'library' and rows > 0) then
        raise 'no kernel took any rows'
            using detail = (select coalesce(string_agg(reason, '; '), '') from specjit.explain(query)),
                hint = 'See the server''s log.';
    end if;
    execute query into compiled;
    set local jit = off;
    execute query into interpreted;
    if compiled is distinct from interpreted then
        raise 'the answer is %, but with jit = off it is %', compiled, interpreted;
    end if;
end $$;

rollback;
\echo specjit works.

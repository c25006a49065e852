-- Scans and deforming: 60 columns of mixed width, with NULLs.
select 'create table mixed60 as select '
       || string_agg((array['n', 'n::int8 * 7', '(n % 997)::text', '(n % 9999 / 100.0)::numeric(6, 2)',
                            'nullif(n % 11, 0)::int2'])[k % 5 + 1] || ' c' || k, ', ' order by k)
       || ' from generate_series(1, ' || :rows / 5 || ') n'
from generate_series(1, 60) k \gexec

create table tickets as
select i as id, i % 500 as org, (array['open', 'closed', 'pending'])[1 + i % 3] as status,
       i % 5 as prio, (i * 7919::bigint % 50000 / 100.0)::numeric(12, 2) as cost,
       date '2023-01-01' + i % 700 as created, nullif(i % 4, 0) as parent, md5(i::text) as subject
from generate_series(1, :rows) i;

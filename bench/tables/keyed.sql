-- B-tree search: one index for each kind of key, probed in scattered order.
create table keyed as
  select n::int4 k_int, (n * 1.01)::numeric(18, 2) k_numeric, md5(n::text)::uuid k_uuid,
         ('customer-' || md5(n::text)) collate "C" k_text, n / 1000 k_high, n % 1000 k_low
  from generate_series(1, :rows / 5) n;
create table probes as select * from keyed order by md5(k_int || 'p');
create unique index on keyed (k_int);
create unique index on keyed (k_numeric);
create unique index on keyed (k_uuid);
create unique index on keyed (k_text);
create unique index on keyed (k_high, k_low);

-- Each number below :rows once, in no order. bench/groups makes its keys from them.
create table shuffled as
  select n, (abs(hashint4(n + 1) % 1000000) / 100.0)::numeric(18, 2) amount
  from generate_series(0, :rows - 1) n order by hashint4(n);

-- For statements that read a range of an index. Rows are stored in the order of their key.
create table shops as
  select n as shop, 'region ' || n % 5 as region from generate_series(0, 49) n;
create table sales as
  select n as id, n % 50 as shop, n % 9 + 1 as quantity,
         (n * 7919::bigint % 50000 / 100.0)::numeric(12, 2) as amount, md5(n::text) as note
  from generate_series(1, :rows) n;
alter table shops add primary key (shop);
alter table sales add primary key (id);

-- Tables for queries that compiling cannot repay. Their sizes do not follow --rows.
create table parted500 (k int, v int, amount numeric(12, 2)) partition by range (k);
create table parted2000 (like parted500) partition by range (k);
select format('create table parted%s_%s partition of parted%1$s for values from (%3$s) to (%4$s)',
              parts, n, n * 50, n * 50 + 50)
  from unnest('{500, 2000}'::int[]) parts, generate_series(0, parts - 1) n \gexec
insert into parted500 select n, n % 100, n * 0.37 from generate_series(0, 24999) n;
insert into parted2000 select n, n % 100, n * 0.37 from generate_series(0, 99999) n;

create table small as
  select n as k, n % 2000 as v, (n * 0.37)::numeric(12, 2) as amount from generate_series(1, 3000) n;
create table medium as
  select n as k, n % 2000 as v, (n * 0.37)::numeric(12, 2) as amount from generate_series(1, 100000) n;
create table singles as
  select n as k, (n * 0.37)::numeric(12, 2) as amount from generate_series(1, 1000000) n;

select format('create table wide as select %s from generate_series(1, 3000) n',
              string_agg(format('nullif((n + %s) %% 7, 0) as c%1$s', c), ', '))
  from generate_series(1, 1000) c \gexec

-- The SET clause keeps the planner from inlining it.
create function scaled(int) returns int language sql set work_mem = '1MB'
  as 'select $1 * 2 + n from (values (1), (2)) as two (n) where n > 1';

create table lineitem as
  select (n % 50 + 1)::numeric(15, 2) as l_quantity, (n * 1.37)::numeric(15, 2) as l_extendedprice,
         (n % 11 * 0.01)::numeric(15, 2) as l_discount, (n % 9 * 0.01)::numeric(15, 2) as l_tax,
         chr(65 + n % 3)::char(1) as l_returnflag, chr(70 + n % 2)::char(1) as l_linestatus,
         date '1992-01-01' + n % 2600 as l_shipdate
  from generate_series(1, 3000) n;

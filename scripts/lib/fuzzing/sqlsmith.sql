-- What sqlsmith queries: small tables with the types, layouts and indexes that have fast paths.
set jit = off;

create table orders (
    id int4 primary key, customer int8 not null, gone text, quantity int2, price numeric(12, 2),
    discount numeric(4, 2), placed date, shipped timestamp, status char(1), note text);
insert into orders
select i, i % 23, 'x', i % 50, i * 13.37, i % 10 / 100.0, date '1999-12-01' + i * 3,
       case when i % 7 > 0 then timestamp '2000-01-01' + i * interval '31 hours' end,
       chr(65 + i % 3), case when i % 5 > 0 then repeat(md5(i::text), i % 6) end
from generate_series(1, 150) i;
alter table orders drop column gone, add column priority int4 default 3;
create index on orders (customer, placed desc);
create index on orders (price) include (quantity);

create table customers (
    id int8 primary key, name varchar(30) collate "C", token uuid, active bool, balance numeric,
    seen timestamptz, opens time, photo bytea, tags int4[]);
insert into customers
select i, 'name ' || i % 11, md5(i::text)::uuid, nullif(i % 3, 2) = 0, round(i / 7.0, i % 9),
       timestamptz '2020-02-29' + i * interval '100 hours', time '08:00' + i * interval '7 min',
       decode(md5(i::text), 'hex'), array[i, null, -i]
from generate_series(0, 29) i;
create index on customers (name);
create index on customers (token);

create table edges (
    i2 int2, i4 int4, i8 int8, f4 float4, f8 float8, n numeric, wide numeric(38, 10), d date,
    ts timestamp, span interval, o oid, t text);
insert into edges values
    (32767, 2147483647, 9223372036854775807, 'inf', 'inf', 'inf', 9e27, 'infinity', 'infinity',
     '1 month', 4294967295, repeat('compressed ', 1000)),
    (-32768, -2147483648, -9223372036854775808, '-inf', '-inf', -1e40, -9e27, '-infinity',
     '-infinity', '-1 day', 0, (select string_agg(md5(i::text), '') from generate_series(1, 200) i)),
    (0, 0, 0, '-0', '-0', 0.000, 0, '4713-01-01 BC', '4713-01-01 BC', '0', 1, ''),
    (-1, -1, -1, 'nan', 'nan', 'nan', 'nan', '2000-02-29', '1999-12-31 23:59:59.999999', '1 s',
     2, 'é%_\'),
    (1, 1, 1, 1e-38, 1e308, 1e-40, 1e-10, '9999-12-31', '294276-12-31', '100 years', 3, 'a '),
    (null, null, null, null, null, null, null, null, null, null, null, null);

create table readings (sensor int4, taken date, level float8, total numeric(18, 4))
    partition by range (sensor);
create table readings_low partition of readings for values from (0) to (4);
create table readings_rest (total numeric(18, 4), level float8, taken date, sensor int4);
alter table readings attach partition readings_rest default;
insert into readings
select i % 9, date '2000-01-01' + i % 12, nullif(i % 13, 0) / 8.0, i * 1.0625
from generate_series(1, 80) i;

-- sqlsmith seldom groups, or joins on equal keys, unless a view does it.
create view revenue as
select status, priority, count(*) as orders, sum(price * (1 - discount)) as net,
       avg(quantity) as quantity, max(shipped) as latest
from orders group by status, priority;
create view buyers as
select c.name, count(distinct o.placed) as days, sum(o.price) as spent, min(c.balance) as balance
from customers c left join orders o on o.customer = c.id group by c.name;
create view levels as
select r.sensor, r.level, o.price, o.note
from readings r full join orders o on o.quantity = r.sensor order by r.taken, o.note desc;

vacuum analyze;

create role smith login;
grant select, insert, update, delete on all tables in schema public to smith;
grant usage on schema specjit to smith;
grant execute on function specjit.explain to smith;

-- Data on which a fast path could lose to the server. Their sizes do not follow --rows.
create table ascending as
  select n as serial, timestamptz '2025-01-01' + n * interval '8 s' as made, -n as countdown,
         lpad(n::text, 12, '0') as code, hashint4(n) as scattered,
         lpad(to_hex(n), 32, '0')::uuid as token, n::numeric as number, 'user' || n as login
    from generate_series(1, 1000000) n;

create table external as
  select case when n % 20 = 0
              then (select string_agg(md5(n || '-' || j), ' ') from generate_series(1, 600) j)
              else 'short ' || n end as body
    from generate_series(1, 60000) n;
create table compressed as
  select repeat('x', 600) as pad, repeat(md5(n::text), 600) as body from generate_series(1, 14000) n;
create table notes as select repeat(md5(n::text), 50) as body from generate_series(1, 30000) n;
create table accounts as
  select (4000000000000000 + n)::numeric(20, 0) as number from generate_series(1, 500000) n;

create table loans as
  select n % 10 as g, (100 + n % 900)::numeric(12, 2) as a, (1000 + n % 7777)::numeric(12, 2) as b,
         (1 + n % 50)::numeric(12, 2) as c, (100 + n % 333)::numeric(12, 2) as d
    from generate_series(1, 100000) n;
create table history as
  select md5(n::text) || md5((-n)::text) as note,
         case when n % 5 < 2 then 'infinity'
              else timestamp '2020-01-01' + n * interval '1 min' end as valid_to,
         (case when n % 5 < 2 then 'NaN' else n::text end)::numeric(12, 2) as rate
    from generate_series(1, 100000) n;
create table wide as
  select n % 50 as k,
         (n % 1000 * 0.25)::numeric(38, 18) as p18, (n % 777 * 1.5)::numeric(38, 18) as q18,
         (n % 1000 * 0.25)::numeric(65, 30) as p30, (n % 777 * 1.5)::numeric(65, 30) as q30
    from generate_series(1, 400000) n;

create table rarely_long as
  select case when n % 400 = 0 then repeat(md5(n::text), 8000) else 'x' end as note,
         'NaN'::numeric(12, 2) as rate
    from generate_series(1, 40000) n;
create table pairs as
  select n as k, (j * 1.5)::numeric as amount,
         case when j = 1 then 1 else 1.5::numeric(60, 40) end as mixed
    from generate_series(1, 60000) n, generate_series(1, 2) j;
create index on pairs (k);
create table marked as
  select repeat(E'1\t2\t3\t', 200) as tabs, repeat('{"a": "b"}', 120) as quotes
    from generate_series(1, 15000);

create table few as
  select n % 4 as g, (n / 7.0)::numeric(12, 2) as amount from generate_series(1, 530) n;
create table shapes as
  select n % 100 as c0, n * 2 % 100 as c1, n * 3 % 100 as c2, n * 4 % 100 as c3, n * 5 % 100 as c4,
         n * 6 % 100 as c5, n * 7 % 100 as c6, n * 8 % 100 as c7
    from generate_series(1, 2500) n;
create table small as select n as id, n % 7 as g from generate_series(1, 60000) n;

create table pages as
  select n as id,
         (select string_agg(md5((n * 100 + j)::text), ' ') from generate_series(1, 25) j) as body
    from generate_series(1, 3000) n;
create table visits as
  select 1 + (hashint4(n) & 2147483647) % 3000 as page from generate_series(1, 100000) n;
create table strided as
  select (hashint4(n) & 2147483647) % 8000 * 46368 as k from generate_series(1, 300000) n;
create table high_bits as
  select (hashint4(n) & 2147483647) % 8000::int8 << 48 as k from generate_series(1, 300000) n;
create table documents as
  select n, hashint4(n) & 32767 as k,
         (select jsonb_object_agg(i, n + i) from generate_series(1, 20) i) as body
  from generate_series(1, 30000) n;
create table phrases as
  select n, 'Привет, мир номер ' || n as russian, 'word ' || md5(n::text) as word,
         '%' || left(md5((n + 1)::text), 2) || '%' as pattern, n || 'e-2' as exponent,
         timestamptz '3000-01-01' + n * interval '25 hours' as distant,
         (n * 1e20 + 0.5)::numeric as long, hashint4(n) * 1e-20::float8 as tiny
  from generate_series(1, 200000) n;

create table parts (id int, v int) partition by list (id);
select format('create table parts%s partition of parts for values in (%1$s)', n)
  from generate_series(1, 300) n \gexec
insert into parts select n, v from generate_series(1, 300) n, generate_series(1, 300) v;

-- Each key of the first index has a thousand rows.  The second's keys share their leading digits.
create table tickets as
  select n as id, n % 300 as queue, 1e18 + (hashint4(n) & 1048575) as number,
         md5(n::text) as title
    from generate_series(1, 300000) n;
create index on tickets (queue);
create index on tickets (number);
create index on tickets (title);
create table patterns as select case n when 1 then '%' else n || '%' end as pattern
    from generate_series(1, 50) n;

-- Each key is in order, or nearly, or all alike.  There is no primary key, so ties can be seen.
create table orderly as
  select n as id, n + (hashint4(n) % 1000 = 0)::int * 500 as nearly, 7 as same,
         hashint4(n) & 1023 as bucket, hashint4(n + 1) / 7e3::float8 as measure,
         1e24 + n as wide, repeat('common prefix ', 6) || hashint4(n) as prefixed,
         'Общее начало строки ' || hashint4(n) as russian, lpad(n::text, 9, '0') as padded,
         case when n % 100 = 0 then 'NaN' else n / 8.0 end::numeric as sometimes_nan,
         round(n / 7.0, n % 9) as scaled
  from generate_series(1, 300000) n;

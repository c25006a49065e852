-- A small SaaS, commerce and ledger database, in the state that a live one is in: recently changed
-- rows are not vacuumed. It is meant for a linguistic collation. Every value is a function of the
-- row's number.
set timezone = 'America/New_York';
set maintenance_work_mem = '256MB';
select :rows / 10 as ncust, :rows / 50 as nprod, :rows / 2 as nord \gset

-- uniform and skewed numbers in 0 .. n-1; s picks the stream
create function rnd(i bigint, s int, n int) returns int immutable parallel safe language sql
    return ((hashint8extended(i, s) & 9223372036854775807) % n)::int;
create function skew(i bigint, s int, n int) returns int immutable parallel safe language sql
    return (rnd(i, s, n)::bigint * rnd(i, s + 1000, n) / n)::int;
create function uid(i bigint, s int) returns uuid immutable parallel safe language sql
    return encode(int8send(hashint8extended(i, s)) || int8send(hashint8extended(i, s + 500)), 'hex')::uuid;
create function word(i bigint, s int) returns text immutable parallel safe language sql
    return ('{Amber,basalt,Cedar,delta,Ember,fjord,Granite,harbor,Indigo,juniper,Kestrel,lumen,Maple,nimbus,Onyx,prairie,Quartz,river,Summit,tundra,Umber,velvet,Willow,xenon,Yarrow,zephyr,Éclair,müller,Søren,niño,Pro,mini}'::text[])[1 + rnd(i, s, 32)];

create type plan_tier as enum ('free', 'starter', 'business', 'enterprise');
create type order_status as enum ('pending', 'paid', 'shipped', 'delivered', 'cancelled', 'refunded');
create type entry_side as enum ('debit', 'credit');
create domain money_amount as numeric(12,2) check (value >= 0);
create domain email_address as text check (value like '%@%');

create table tenants (id bigint primary key, name text not null, plan plan_tier not null, tz text not null);
insert into tenants
select i, word(i, 1) || ' ' || word(i, 2) || ' Inc ' || i, (enum_range(null::plan_tier))[1 + rnd(i, 3, 4)],
       ('{America/New_York,Europe/Berlin,Asia/Tokyo,America/Los_Angeles}'::text[])[1 + rnd(i, 4, 4)]
from generate_series(1, 50) i;

create table customers (id uuid not null, tenant_id bigint not null, email email_address not null,
    full_name varchar(255) not null, country varchar(2), is_active boolean not null, tags text[] not null,
    attrs jsonb not null, created_at timestamptz not null, deleted_at timestamptz);
insert into customers
select uid(i, 1), 1 + skew(i, 2, 50),
       word(i, 3) || '.' || word(i, 4) || i || '@' || ('{gmail.com,outlook.com,example.org,corp.example,yahoo.com}'::text[])[1 + skew(i, 5, 5)],
       word(i, 3) || ' ' || word(i, 4) || word(i, 14),
       ('{US,DE,GB,FR,CA,JP,BR,IN,AU,NL,SE,ES}'::text[])[1 + skew(i, 6, 12)], rnd(i, 7, 10) > 0,
       ('{newsletter,vip,beta,wholesale,churn_risk,referral}'::text[])[1 + rnd(i, 8, 6) : 2 + rnd(i, 8, 6) + rnd(i, 9, 2)],
       jsonb_build_object('source', ('{ads,organic,partner,email}'::text[])[1 + rnd(i, 10, 4)], 'score', rnd(i, 11, 100)),
       timestamptz '2023-01-01' + (i * 63000000.0 / :ncust)::int * interval '1 second',
       case when rnd(i, 12, 25) = 0 then timestamptz '2024-06-01' + rnd(i, 13, 200) * interval '1 day' end
from generate_series(1::bigint, :ncust) i;

create table products (id bigint not null, sku varchar(32) not null, name text not null, category text not null,
    price money_amount not null, cost numeric(12,2) not null, description text);
insert into products
select i, 'SKU-' || lpad(i::text, 7, '0'), word(i, 1) || ' ' || word(i, 2) || ' ' || word(i, 3), word(i, 4) || ' goods',
       (500 + rnd(i, 5, 20000)) / 100.0, (200 + rnd(i, 5, 20000) * 6 / 10) / 100.0,
       concat_ws(' ', 'A', word(i, 6), word(i, 7), 'made of', word(i, 8), 'for every', word(i, 9), 'and', word(i, 10))
from generate_series(1::bigint, :nprod) i;

create table orders (id bigint not null, public_id uuid not null, tenant_id bigint not null, customer_id uuid not null,
    status order_status not null, channel varchar(20) not null, currency char(3) not null, coupon varchar(32),
    total money_amount not null, discount numeric(12,2), tax numeric(12,2) not null, ship_to text, metadata jsonb not null,
    created_at timestamptz not null, updated_at timestamptz not null, shipped_at timestamptz);
insert into orders
select i, uid(i, 20), 1 + skew(c, 2, 50), uid(c, 1),
       ('{delivered,delivered,delivered,delivered,delivered,shipped,paid,pending,cancelled,refunded}'::order_status[])[1 + rnd(i, 22, 10)],
       ('{web,ios,android,pos,api}'::text[])[1 + skew(i, 23, 5)], ('{USD,EUR,GBP,JPY}'::text[])[1 + skew(i, 24, 4)],
       case when rnd(i, 25, 5) = 0 then 'SAVE' || rnd(i, 26, 40) end,
       (500 + skew(i, 27, 90000)) / 100.0, case when rnd(i, 25, 5) = 0 then rnd(i, 28, 500) / 100.0 end, skew(i, 27, 90000) / 1200.0,
       rnd(c, 29, 900) || ' ' || word(c, 30) || ' Street, ' || word(c, 31) || ' City',
       ('{"gateway":"' || ('{stripe,paypal,adyen}'::text[])[1 + skew(i, 32, 3)] || '","risk":' || rnd(i, 33, 100)
         || ',"gift":' || (rnd(i, 34, 20) = 0) || '}')::jsonb,
       t, t + interval '1 hour', case when rnd(i, 22, 10) < 6 then t + (3600 + skew(i, 35, 600000)) * interval '1 second' end
from (select i, 1 + skew(i, 21, :ncust) as c,
             timestamptz '2024-01-01' + (i * 31600000.0 / :nord)::float8 * interval '1 second' as t
      from generate_series(1::bigint, :nord) i offset 0) s;

create table order_items (id bigint not null, order_id bigint not null, product_id bigint not null, quantity int not null,
    unit_price numeric(12,2) not null, discount_pct numeric(5,2) not null, created_at timestamptz not null);
insert into order_items
select i, least(:nord, 1 + i / 2 + rnd(i, 40, 2)), 1 + skew(i, 41, :nprod), 1 + skew(i, 42, 6),
       (500 + rnd(1 + skew(i, 41, :nprod), 5, 20000)) / 100.0, skew(i, 43, 5) * 5,
       timestamptz '2024-01-01' + (i * 31600000::float8 / :rows) * interval '1 second'
from generate_series(1::bigint, :rows) i;

create table events (id bigint not null, tenant_id bigint not null, customer_id uuid, session_id uuid not null,
    event_type text not null, url text not null, duration_ms int, properties jsonb not null,
    occurred_at timestamptz not null) partition by range (occurred_at);
select format('create table events_2024_%s partition of events for values from (%L) to (%L) with (autovacuum_enabled = off)',
              to_char(m, 'MM'), m, m + interval '1 month')
from generate_series(timestamptz '2024-01-01', '2024-12-01', '1 month') m \gexec
insert into events
select i, 1 + skew(c, 2, 50), case when rnd(s, 51, 10) > 0 then uid(c, 1) end, uid(s, 52),
       ('{page_view,page_view,click,search,add_to_cart,checkout,purchase,error}'::text[])[1 + skew(i, 53, 9)],
       'https://shop.example.com/' || ('{products,category,search,cart,account,blog}'::text[])[1 + skew(i, 54, 6)] || '/' || skew(i, 55, 5000)
         || case when rnd(i, 56, 4) = 0 then '?utm_source=' || ('{google,facebook,newsletter}'::text[])[1 + rnd(i, 57, 3)] else '' end,
       case when rnd(i, 58, 20) > 0 then 5 + skew(i, 59, 4000) end,
       ('{"browser":"' || ('{Chrome,Safari,Firefox,Edge}'::text[])[1 + skew(s, 60, 4)] || '","value":' || rnd(i, 61, 300) || '.5'
         || ',"ab":"' || chr(65 + rnd(s, 62, 2)) || '","device":{"os":"' || ('{iOS,Android,Windows,macOS}'::text[])[1 + rnd(s, 63, 4)]
         || '","mobile":' || (rnd(s, 63, 4) < 2) || '}}')::jsonb,
       timestamptz '2024-01-01' + (i * 31600000::float8 / :rows) * interval '1 second'
from (select i, s, 1 + skew(s, 50, :ncust) as c
      from (select i, i / 100 * 20 + rnd(i, 49, 20) as s from generate_series(1::bigint, :rows) i offset 0) a offset 0) b;

create table accounts (id bigint primary key, parent_id bigint, code text not null, name text not null, kind text not null);
insert into accounts
select i, nullif(i / 5, 0), lpad(i::text, 5, '0'), word(i, 70) || ' ' || word(i, 71), ('{asset,liability,equity,revenue,expense}'::text[])[1 + rnd(i, 72, 5)]
from generate_series(1, 2000) i;

create table fx_rates (currency char(3), day date, rate numeric(18,8) not null, primary key (currency, day));
insert into fx_rates
select c, date '2024-01-01' + d, b * (1 + rnd(d, 73, 1000) / 20000.0)
from (values ('USD', 1), ('EUR', 1.08), ('GBP', 1.27), ('JPY', 0.0066)) v(c, b), generate_series(0, 366) d;

create table ledger_entries (id bigint not null, tenant_id bigint not null, account_id bigint not null, txn_id uuid not null,
    side entry_side not null, amount numeric(19,4) not null, currency char(3) not null, memo text, reconciled boolean not null,
    booked_on date not null, posted_at timestamptz not null);
insert into ledger_entries
select i, 1 + skew(i / 2, 80, 50), 1 + skew(i, 81, 2000), uid(i / 2, 82), ('{debit,credit}'::entry_side[])[1 + i % 2],
       (1 + skew(i / 2, 83, 500000) + (rnd(i, 87, 5000) = 0)::int) / 100.0, ('{USD,EUR,GBP,JPY}'::text[])[1 + skew(i / 2, 84, 4)],
       'Invoice INV-' || i / 2 || ' ' || word(i / 2, 85), rnd(i, 86, 10) > 1, date '2024-01-01' + (i * 365 / :rows)::int,
       timestamptz '2024-01-01' + (i * 31536000::float8 / :rows) * interval '1 second'
from generate_series(1::bigint, :rows) i;

create table metrics ("time" timestamptz not null, host text not null, cpu float8, mem float8, requests bigint not null);
insert into metrics
select timestamptz '2024-10-25' + (i / 40) * (60000000 / :rows) * interval '1 second', 'web-' || i % 40 || '.prod.internal',
       skew(i, 90, 6400) / 64.0, rnd(i, 91, 6400) / 64.0, i / 40 * 100 + rnd(i, 92, 90)
from generate_series(1::bigint, :rows) i;

alter table customers add primary key (id);
create index on customers (email);
alter table products add primary key (id);
alter table orders add primary key (id);
create index on orders (customer_id);
create index on orders (created_at);
create index on orders (tenant_id, created_at);
alter table order_items add primary key (id);
create index on order_items (order_id);
create index on order_items (product_id);
create index on events (occurred_at);
create index on events (tenant_id);
alter table ledger_entries add primary key (id);
create index on ledger_entries (account_id, posted_at);
create index on ledger_entries (tenant_id);
create index on metrics ("time");

create view order_facts as
select o.id, o.tenant_id, t.plan, c.country, o.customer_id, o.channel, o.status, o.created_at,
       (o.created_at at time zone t.tz)::date as local_day, o.total - coalesce(o.discount, 0) as net,
       case when o.total >= 500 then 'large' when o.total >= 100 then 'medium' else 'small' end as size_band
from orders o join tenants t on t.id = o.tenant_id left join customers c on c.id = o.customer_id
where o.status not in ('cancelled', 'refunded');

-- Row security. The views' owner is subject to the policies, so no SET ROLE is needed.
select 'create role saas_app' where not exists (select from pg_roles where rolname = 'saas_app') \gexec
grant select on ledger_entries, orders, tenants to saas_app;
alter table ledger_entries enable row level security;
create policy own_tenant on ledger_entries
    using (tenant_id = coalesce(current_setting('app.tenant_id', true), '1')::bigint);
alter table orders enable row level security;
create policy member_of on orders using (tenant_id in (select id from tenants where plan <> 'free'));
create view my_ledger as select * from ledger_entries;
create view my_orders as select * from orders;
alter view my_ledger owner to saas_app;
alter view my_orders owner to saas_app;

-- Autovacuum came by some time ago; since then there have been too few changes to bring it back.
alter table customers set (autovacuum_enabled = off);
alter table orders set (autovacuum_enabled = off);
alter table order_items set (autovacuum_enabled = off);
alter table ledger_entries set (autovacuum_enabled = off);
vacuum;
update customers set is_active = not is_active where rnd(hashtext(email), 100, 20) = 0;
update orders set updated_at = updated_at + interval '2 days' where rnd(id, 101, 25) = 0;
update ledger_entries set reconciled = true where not reconciled and rnd(id, 102, 10) = 0;
delete from order_items where rnd(id, 103, 200) = 0;
analyze;

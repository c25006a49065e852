-- One capability at a time, on the tables of bench/tables/shop.sql. The start of a name is its set.

-- name: join_star
select t.plan, a.kind, count(*), sum(l.amount * r.rate) from ledger_entries l join accounts a on a.id = l.account_id
join tenants t on t.id = l.tenant_id join fx_rates r on r.currency = l.currency and r.day = l.booked_on group by 1, 2 order by 1, 2;
-- name: join_selective_last
select count(*), sum(i.quantity) from order_items i left join products p on p.id = i.product_id
join accounts a on a.id = i.order_id % 2000 + p.id % 2 where a.name like 'Amber%';
-- name: join_partitioned
select count(*), sum(e.duration_ms) from events e join customers c on c.id = e.customer_id where c.country = 'SE';
-- name: join_uuid_batches
select c.country, count(*), sum(o.total), max(length(c.full_name)) from orders o join customers c on c.id = o.customer_id group by 1 order by 1;
-- name: join_computed_key
select count(*), sum(l.amount) from ledger_entries l join accounts a on a.id = l.account_id / 5;
-- name: join_numeric_key
select count(*), sum(p.cost) from order_items i join (select price, min(cost) cost from products group by 1) p on p.price = i.unit_price;

-- name: index_ordered_walk
select count(*), sum(total) from (select total from orders order by customer_id limit 400000) s;
-- name: index_long_range
select count(*), sum(amount) from (select amount from ledger_entries where account_id >= 100 order by account_id, posted_at limit 500000) s;
-- name: index_only_count
select count(*), max(product_id) from order_items where product_id < 3000;
-- name: index_newest_per_key
select count(*), sum(l.amount) from generate_series(1, 50) n, accounts a,
lateral (select amount from ledger_entries e where e.account_id = a.id + n % 2 and e.id > n order by posted_at desc limit 1) l;
-- name: index_list
select count(*), sum(unit_price) from order_items where product_id = any (array(select generate_series(1::bigint, 20000, 9)));
-- name: index_bitmap
select count(*), sum(amount) from ledger_entries where tenant_id in (20, 30) or account_id < 20;
-- name: index_merge_join
select count(*), sum(o.tax * i.quantity) from (select * from orders order by id limit 500000) o
join (select * from order_items order by order_id limit 1000000) i on i.order_id = o.id;

-- name: subplan_not_in
select count(*), sum(amount) from ledger_entries where account_id not in (select id from accounts where kind = 'equity');
-- name: subplan_or_exists
select count(*), sum(total) from orders o where o.tenant_id = 7 or exists (select from tenants t where t.id = o.tenant_id and t.plan = 'enterprise');
-- name: subplan_in_output
select sum(i.quantity * (select p.cost from products p where p.id = i.product_id)) from order_items i where i.id < 300000;

-- name: group_20k
select count(*), max(s) from (select product_id + 0, sum(quantity * unit_price) s, count(*) from order_items group by 1) g;
-- name: group_500k_spilled
select count(*), max(s) from (select txn_id, sum(amount) s from ledger_entries group by 1) g;
-- name: group_text
select count(*), max(n) from (select url, count(*) n from events group by 1) g;
-- name: group_under_sort
select (posted_at at time zone 'UTC')::date - 1, sum(amount), count(*) from ledger_entries group by 1 order by 1;
-- name: group_rollup
select currency, side, reconciled, count(*), sum(amount) from ledger_entries group by rollup (1, 2, 3) order by 1, 2, 3;
-- name: group_intersect
select count(*) from (select order_id + 1 from order_items intersect select id / 3 from ledger_entries) s;
-- name: group_distinct_ascending
select count(distinct posted_at + interval '1 second') from ledger_entries;
-- name: group_distinct_pairs
select count(distinct (tenant_id, account_id)) from ledger_entries;
-- name: group_distinct_past_memory
select tenant_id + 0, count(distinct txn_id) from ledger_entries group by 1 order by 1;
-- name: group_percentile
select currency, percentile_cont(array[0.5, 0.95]) within group (order by account_id), percentile_disc(0.5) within group (order by amount)
from ledger_entries group by 1 order by 1;

-- name: function_day_in_zone
select count(*), max(date_trunc('day', posted_at)), min(posted_at::date), sum(extract(hour from posted_at)) from ledger_entries;
-- name: function_named_zone
select max(date_trunc('week', occurred_at at time zone 'Europe/Berlin')), max(occurred_at + interval '1 month') from events;
-- name: function_to_char
select count(*) from ledger_entries where to_char(posted_at, 'YYYY-MM') = '2024-03';
-- name: function_division
select sum(unit_price / quantity), sum(floor(unit_price / 25)), avg(round(unit_price * (1 - discount_pct / 100), 2)) from order_items;
-- name: function_wide_product
select sum(amount::numeric(38, 18) * (account_id / 8.0)::numeric(38, 18)) from ledger_entries;
-- name: function_ilike
select count(*) from events where url ilike '%Utm_Source=GOO%';
-- name: function_lower
select count(*) from ledger_entries where lower(memo) like '%maple%' or upper(memo) = 'X';
-- name: function_regex
select count(*) from events where url ~ '/cart/[0-9]+\?utm_source=(google|facebook)$';
-- name: function_strings
select sum(length(url)), count(*) filter (where left(url, 29) = 'https://shop.example.com/cart'), max(strpos(url, '?')),
count(*) filter (where split_part(url, '/', 4) = 'blog') from events;
-- name: function_jsonb
select count(*), sum((properties ->> 'value')::numeric) from events where properties -> 'device' ->> 'os' <> 'iOS' and properties ->> 'ab' = 'A';
-- name: function_enum_greatest
select count(*), sum(greatest(total, tax * 13)) from orders where status = any ('{paid,shipped,delivered}') and status > 'pending';

-- name: json_agg_of_rows
select length(json_agg(o)::text) from (select id, customer_id, status, total, currency, created_at from orders where id < 200000) o;
-- name: json_row_to_json
select sum(length(row_to_json(c)::text)) from customers c;
-- name: json_to_json
select sum(length(to_json(l)::text)) from ledger_entries l where id < 200000;
-- name: json_build_object
select sum(length(json_build_object('id', id, 'url', url, 'at', occurred_at, 'ms', duration_ms)::text)) from events where id < 300000;
-- name: json_binary
select sum(pg_column_size(j)) from (select jsonb_agg(jsonb_build_object('product', product_id, 'quantity', quantity, 'price', unit_price)) j
from order_items where order_id < 150000 group by order_id) s;

-- name: sort_top_n
select id, amount, memo from ledger_entries order by amount desc, id limit 20;
-- name: sort_top_n_text
select id, memo from ledger_entries order by memo desc limit 20;
-- name: sort_one_integer
select quantity * 1000003 % 999983 + product_id k from order_items order by 1 offset 990000 limit 1;
-- name: sort_two_keys
select id, tenant_id, amount from ledger_entries order by currency, account_id % 977, id offset 999999;
-- name: sort_numeric
select id, amount from ledger_entries order by amount offset 999999;
-- name: sort_collated
select id, ship_to from orders order by ship_to offset 499999;

-- name: window_running_sum
select max(s) from (select sum(amount) over (order by id) s from ledger_entries) w;
-- name: window_moving
select max(s), max(a) from (select sum(amount) over w s, avg(amount) over w a from ledger_entries window w as (order by id rows 99 preceding)) w;
-- name: window_moving_variance
select max(v) from (select variance(unit_price) over (order by id rows between 10 preceding and 10 following) v from order_items where id < 300000) w;
-- name: window_rank_lag
select max(r), sum(d) from (select rank() over w r, quantity - lag(quantity) over w d from order_items window w as (partition by order_id order by unit_price, id)) w;
-- name: window_share_of_total
select max(share) from (select amount * 100 - sum(amount) over (partition by booked_on) share from ledger_entries) w;

-- name: write_create_table_as
begin;
create table customer_value as select c.id, c.country, count(*) orders, sum(o.total) revenue, max(o.created_at) last_order
from orders o join customers c on c.id = o.customer_id where o.status <> 'cancelled' group by 1, 2;
select count(*), sum(revenue) from customer_value;
rollback;
-- name: write_insert_select
begin;
create table daily (day date, account_id bigint, net numeric, primary key (day, account_id));
insert into daily select booked_on, account_id / 50, sum(case side when 'debit' then amount else -amount end) from ledger_entries group by 1, 2;
select count(*), sum(net) from daily;
rollback;
-- name: write_update_from
begin;
create table sold as select id, 0::numeric revenue from products;
update sold set revenue = s.revenue from (select product_id, sum(quantity * unit_price) revenue from order_items group by 1) s where s.product_id = sold.id;
select sum(revenue) from sold;
rollback;

-- Numeric aggregation, with scaled amounts that fit in 64 bits.
create table ledger18 (id bigserial primary key, booked date, amount numeric(18, 2));
insert into ledger18 (booked, amount)
  select date '2024-01-01' + n % 730, 133.31 * (n::int8 * n % 998244353 * n % 1000000007)
  from generate_series(1, :rows) n;

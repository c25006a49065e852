-- Numeric aggregation, with scaled amounts that fit in 32 bits.
create table ledger9 (id bigserial primary key, booked date, amount numeric(9, 2));
insert into ledger9 (booked, amount)
  select date '2024-01-01' + n % 730, 1.31 * (n % 1331) ^ 2::numeric
  from generate_series(1, :rows) n;

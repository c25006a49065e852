-- Numeric aggregation, with scaled amounts that pass 64 bits at the default size.
create table ledger38 (id bigserial primary key, booked date, amount numeric(38, 2));
insert into ledger38 (booked, amount)
  select date '2024-01-01' + n % 730, 133.31 * n * n * n
  from generate_series(1, :rows) n;

-- Aggregates whose memory grows with the table. There is one visitor for every five rows.
create table events as
  select date '2024-01-01' + n % 730 booked, n % 100 site, n % 100000 shop,
         abs(hashint4(n) % (:rows / 5)) visitor,
         (abs(hashint4(n + 1) % 1000000) / 100.0)::numeric(18, 2) amount
  from generate_series(1, :rows) n;

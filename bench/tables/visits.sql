-- DISTINCT aggregates.
create table visits as
  select n % 100 site, abs(hashint4(n) % (:rows / 5)) visitor, abs(hashint4(n + 1) % 1000) page
  from generate_series(1, :rows) n;

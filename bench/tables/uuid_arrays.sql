-- COPY TO: rows of 10,000 uuids each.
create table uuid_arrays as
  select n, (select array_agg(md5(k::text)::uuid) from generate_series(1, 10000) k) ids
  from generate_series(1, :rows / 5000) n;

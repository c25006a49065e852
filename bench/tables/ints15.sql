-- Scans and deforming: 15 integers.
create table ints15 as
  select n a, n + 1 b, n + 2 c, n + 3 d, n + 4 e, n + 5 f, n + 6 g, n + 7 h,
         n + 8 i, n + 9 j, n + 10 k, n + 11 l, n + 12 m, n + 13 n, n + 14 o
  from generate_series(1, :rows) n;

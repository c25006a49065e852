-- The server reads every partition's bound again for each that is added, so this takes minutes.
create table parted (k int, v int, amount numeric(12, 2)) partition by range (k);
select format('create table parted_%s partition of parted for values from (%s) to (%s)',
              n, n * 50, n * 50 + 50)
  from generate_series(0, 9999) n \gexec
insert into parted select n, n % 100, n * 0.37 from generate_series(0, 499999) n;
analyze parted;

-- The library runs a window, with a kernel for each argument that is computed and one for the
-- projection, which reads the functions' results. An argument that is a column needs none.
-- RUN: %{sql} -v stage=spec | FileCheck %s --check-prefix=SPEC \
-- RUN:   --implicit-check-not='{{\((call|interpret) |WindowAgg: argument}}'
-- RUN: %{sql} -v stage=llvm-opt | FileCheck %s --check-prefix=OPT %{in-place} %{no-fmgr} \
-- RUN:   --implicit-check-not=@specjit_interpret

create table t (k int4, v int4, n numeric(10, 2));
insert into t select i, i, i from generate_series(1, 100) i;
analyze t;

select ir from specjit.ir(
    'select sum(n * v) over w - n, rank() over w + 1, max(v) over w from t '
    'window w as (order by k rows 2 preceding)', :'stage')
where ir ~ '^[^\n]*WindowAgg: (argument|projection),';

-- SPEC-LABEL: ; WindowAgg: argument, kernel
-- SPEC: (input slot=outer format=minimal
-- SPEC: (assign attno=1
-- SPEC-NEXT: (fixed_pack
-- SPEC-NEXT: (fixed_multiply
-- SPEC-NEXT: (fixed_unpack scale=2 wide=no (column slot=outer
-- SPEC-NOT: (assign
-- SPEC-LABEL: ; WindowAgg: projection, kernel
-- SPEC: (fixed_add subtract=yes
-- SPEC-NEXT: (fixed_unpack {{.*}} (aggregate_result number=0))
-- SPEC: (int_add width=int8
-- SPEC-NEXT: (as_int width=int8 (aggregate_result number=1))
-- SPEC: (assign attno=3 read_only=no (aggregate_result number=2))

-- OPT-LABEL: ; WindowAgg: argument, kernel
-- OPT: mul {{.*}}i128
-- OPT: call i64 @specjit_fixed_pack(
-- OPT-LABEL: ; WindowAgg: projection, kernel
-- OPT: call i64 @specjit_fixed_pack(
-- OPT: @llvm.sadd.with.overflow.i64(

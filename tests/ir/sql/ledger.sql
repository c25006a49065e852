-- The main job at every stage: numerics are read in place, with no detoast, palloc or fmgr call.
-- RUN: %{sql} -v stage=spec | FileCheck %s --check-prefix=SPEC --implicit-check-not='{{\((call|advance|interpret) }}'
-- RUN: %{sql} -v stage=llvm | FileCheck %s --check-prefix=LLVM
-- RUN: %{sql} -v stage=llvm-opt | FileCheck %s --check-prefix=OPT %{in-place} %{no-fmgr}
-- RUN: %{sql} -v stage=asm | FileCheck %s --check-prefix=ASM

create table ledger (id int8, booked date, amount numeric(18, 2));
select ir from specjit.ir(
    'select booked, sum(amount), max(amount) from ledger where amount > 10 group by 1', :'stage')
where ir !~ '^[^\n]*: projection';

-- SPEC-LABEL: ; HashAggregate: transition, kernel
-- SPEC: (fixed_sum scale=2 squares=no
-- SPEC: (fixed_extreme keep=greatest scale=2 wide=no
-- SPEC-LABEL: ; Seq Scan on ledger: scan+aggregate, kernel
-- SPEC: (input slot=scan format=page
-- SPEC: (fixed_compare test=gt wide=no
-- SPEC: (fixed_constant binding={{[0-9]+}} scale=2 wide=no)
-- SPEC: (find_group binding={{[0-9]+}} count=1
-- SPEC: (fixed_sum scale=2 squares=no
-- SPEC: (fixed_extreme keep=greatest scale=2 wide=no

-- LLVM-LABEL: define {{.*}}@specjit_transition(
-- LLVM: call i1 @fixed_unpack(
-- LLVM-NOT: call i1 @fixed_unpack(
-- LLVM-LABEL: define {{.*}}@specjit_aggregate(
-- LLVM: {{^}}row.body:
-- LLVM: {{^dense[0-9]*}}:
-- LLVM: @deform_fetch(ptr %data{{[0-9]*}}, i64 12, i32 -1, i1 false)
-- LLVM: call i1 @fixed_unpack(
-- LLVM-NOT: call i1 @fixed_unpack(

-- OPT: define {{.*}}@specjit_transition(
-- OPT: define {{.*}}@specjit_aggregate(
-- The only indirect call prefetches a page's groups.
-- OPT: {{^}}ahead.prefetch:
-- OPT: call void %{{[0-9]+}}(
-- OPT-NEXT: br label %ahead.done

-- ASM: {{^}}specjit_transition:
-- ASM: {{^}}specjit_aggregate:

-- Which numeric templates lowering chooses, by the declared precision and scale.
-- RUN: %{sql} | FileCheck %s

create table t (price numeric(15, 2), discount numeric(15, 2), big numeric(38, 2), plain numeric);
set specjit.enable_batching = off;

\echo shared
select specjit.ir('select sum(price * (1 - discount)), sum(price * (1 - discount) * (1 + price)) from t', 'llvm');
-- CHECK-LABEL: {{^}}shared
-- CHECK-NOT: @fixed_pack
-- CHECK: call i1 @fixed_add({{.*}}, i1 true, i1 false,
-- CHECK: call i1 @fixed_multiply(
-- CHECK: call i1 @fixed_sum_advance(
-- CHECK-NOT: @fixed_multiply(
-- CHECK: call i1 @fixed_add({{.*}}, i1 false, i1 false,
-- CHECK: call i1 @fixed_multiply(
-- CHECK-NOT: call {{.*}}@{{fixed_multiply|fixed_pack|call_function}}(

\echo scales
select specjit.ir('select stddev(big), avg(plain), min(plain) from t where plain > 1', 'spec');
-- CHECK-LABEL: {{^}}scales
-- CHECK: (fixed_sum scale=2 squares=yes (fixed_unpack scale=2 wide=yes
-- CHECK: (fixed_sum scale=-1 squares=no
-- CHECK: (packed_extreme keep=least
-- CHECK: (packed_compare test=gt

\echo disabled
set specjit.enable_numeric = off;
select specjit.ir('select sum(price) from t where price > 1', 'spec');
-- CHECK-LABEL: {{^}}disabled
-- CHECK-NOT: {{fixed_|packed_}}
-- CHECK: (advance binding=
-- CHECK-NOT: {{fixed_|packed_}}
-- CHECK: (call binding=

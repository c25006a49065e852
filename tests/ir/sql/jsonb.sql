-- Values inside a jsonb stay slices until they leave the kernel.
-- RUN: %{sql} | FileCheck %s --implicit-check-not='{{\((call|jsonb_datum|jsonb_text|slice_datum)}}'

create table t (j jsonb);

-- A cast of ->> reads the stored number, and not its text.
\echo cast
select specjit.ir($$select (j -> 'a' ->> 'b')::int4 from t$$, 'spec');
-- CHECK-LABEL: {{^}}cast
-- CHECK: (jsonb_number scale={{-?[0-9]+}} textual=yes
-- CHECK-NEXT: (jsonb_field
-- CHECK-NEXT: (jsonb_field

\echo results
select specjit.ir($$select j -> 'a' -> 0, lower(j ->> 'b') from t$$, 'spec');
-- CHECK-LABEL: {{^}}results
-- CHECK: (jsonb_datum
-- CHECK-NEXT: (jsonb_element strict=no
-- CHECK: (slice_datum
-- CHECK-NEXT: (slice_case
-- CHECK-NEXT: (jsonb_text

\echo one root
select specjit.ir($$select from t where j ? 'a' and (j ->> 'a')::int4 > 0 and j -> 'b' ? 'c'$$, 'llvm');
-- CHECK-LABEL: {{^}}one root
-- CHECK: call void @jsonb_root(
-- CHECK-NOT: call void @jsonb_root(

-- A LIKE pattern's shape is in the spec, and its text is not.
-- RUN: %{sql} | FileCheck %s --implicit-check-not=secret

create table t (s text, c char(9));

\echo inline
select specjit.ir($$
    select s like 'secret%', s like '%secret', s like '%secret%', s like 'a%b%c%d', c not like 'a\_%'
    from t$$, 'spec');
-- CHECK-LABEL: {{^}}inline
-- CHECK: (text_like binding={{[0-9]+}} prefix=yes middles=no suffix=no
-- CHECK: (text_like binding={{[0-9]+}} prefix=no middles=no suffix=yes
-- CHECK: (text_like binding={{[0-9]+}} prefix=no middles=yes suffix=no
-- CHECK: (text_like binding={{[0-9]+}} prefix=yes middles=yes suffix=yes
-- CHECK: (bool_not
-- CHECK: (text_like binding={{[0-9]+}} prefix=yes middles=no suffix=no

\echo other patterns
select specjit.ir($$select s like 'secret_%', s ilike '%secret', s like 'secret', s like s from t$$, 'spec');
-- CHECK-LABEL: {{^}}other patterns
-- CHECK: (text_like_loosely binding={{[0-9]+}} prefix=yes middles=no suffix=no
-- CHECK: (text_like_loosely binding={{[0-9]+}} prefix=no middles=no suffix=yes
-- CHECK: (text_like binding={{[0-9]+}} prefix=yes middles=no suffix=no
-- CHECK: (text_like_varying binding=

-- The server raises an error for this pattern, but only on some strings.
\echo trailing escape
select specjit.ir($$select s like '%a\' from t$$, 'spec');
-- CHECK-LABEL: {{^}}trailing escape
-- CHECK: (call binding=

"""The variance of floats, corr and the regr_ family, which must round as the server does."""

import pytest

from support import TRANSITION, select

PAIRED = "corr covar_pop covar_samp regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx"
PAIRS = [f"{name}(y, x)" for name in f"{PAIRED} regr_sxy regr_syy".split()]
SINGLES = ["variance(x)", "stddev_pop(y)", "var_pop(x::float4)"]


def load(db, x, y="sin(n) * 1e6"):
    db.execute(f"""
        create table t as select n, ({x})::float8 x, nullif(({y})::float8, 0) y
        from generate_series(0, 3000) n;
        analyze t; set enable_sort = off
    """)


@pytest.mark.parametrize("grouping", ["", "group by n % 3", "group by n / 2"])
@pytest.mark.parametrize("x", ["nullif(n % 9, 4) / 7.0", "1e9 + cos(n)", "0.1", "n / 999 + 0.1"])
def test_every_bit(db, batching, x, grouping):
    load(db, x)
    db.check(
        select(PAIRS + SINGLES, f"t {grouping}"),
        TRANSITION,
        has="advance" if db.fuses() else "float_regression float_average",
        lacks="float_regression float_average" if db.fuses() else "advance",
        handed_back=0,
        ordered=True,
    )


@pytest.mark.parametrize("special", ["Infinity", "-Infinity", "NaN"])
@pytest.mark.parametrize("place", [1, 5, 2999])
def test_values_that_are_not_finite(db, special, place):
    db.require_unfused()
    load(db, f"case when n = {place} then '{special}' else n::float8 end")
    aggregates = [*PAIRS, "corr(x, y)", "regr_sxx(x, y)", *SINGLES]
    db.check(select(aggregates, "t"), TRANSITION, has="float_regression", handed_back=12000)


@pytest.mark.parametrize("aggregate", ["regr_sxx(y, x)", "regr_avgx(x, y)", "variance(x)"])
def test_overflow(db, aggregate):
    db.require_unfused()
    load(db, "case when n = 2000 then 1e200 else n end")
    has = "float_regression" if "regr" in aggregate else "float_average"
    db.check(f"select {aggregate} from t", TRANSITION, has=has, handed_back=1, error="22003")


def test_an_average_whose_rounding_error_overflows_when_squared(db):
    """Only a fused multiply-add sees that three times the value is not quite the sum."""
    db.execute("create table t as select 1.1e300::float8 x from generate_series(1, 3)")
    error = "22003" if db.fuses() else None
    db.check("select avg(x) from t", TRANSITION, has="float_average", handed_back=2, error=error)

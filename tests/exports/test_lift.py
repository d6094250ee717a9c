"""A campaign's lift, on generated shops with a planted effect and with none."""

import random
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from shops import run_cli, run_cli_json, write_csv

import hmrec
from hmrec.lift import MEASURES, Lift
from hmrec.schema import SQL_DIRECTORY

VERDICTS = [f"{direction} {name}" for direction in ("raised", "lowered") for name in MEASURES]
PERIOD_OUTCOMES = """
with bought as (from purchases where day >= $first_day and day < $first_day + 7)
select
    count(bought.line) > 0 as bought_anything,
    count(lists.rank) > 0 as bought_listed,
    coalesce(sum(price::double * quantity), 0) as revenue
from export_customers
left join bought using (customer_id)
left join recommendations as lists using (customer_id, article_id)
group by customer_id
order by customer_id
"""


def write_campaign(customer_count, effect):
    """Write a campaign with a 20 % holdout. Anybody may buy a cap; the mail sells its hat with probability `effect`."""
    generator, sent, log = random.Random(0), [], [(0, "cap", f"2024-03-{day:02}", 5) for day in range(1, 21)]
    for customer in range(1, customer_count + 1):
        is_holdout = generator.random() < 0.2
        sent.append((customer, 1, "hat", is_holdout))
        for article, probability in (("cap", 0.2), ("hat", 0.05 + (0 if is_holdout else effect))):
            if generator.random() < probability:
                log.append((customer, article, "2024-03-06", round(generator.lognormvariate(2, 0.7), 2)))
    write_csv("sent.csv", "customer_id,rank,article_id,is_holdout", sent)
    write_csv("orders.csv", "customer_id,article_id,date,price", log)


def run_null_campaigns(outcomes, campaign_count, seed=0):
    """Count the verdicts of campaigns that hold out a random 10 % of `outcomes` and change nobody's."""

    def read_model(name):
        text = (SQL_DIRECTORY / f"evaluation/lift/{name}.sql").read_text()
        return text.replace("{{ ref('", "").replace("') }}", "")

    query = f"with lift_chance as ({read_model('lift_chance')}) from ({read_model('lift_measures')})"
    connection, generator, counts = duckdb.connect(config={"threads": 1}), np.random.default_rng(seed), Counter()
    for _ in range(campaign_count):
        is_holdout = pa.array(generator.random(len(outcomes)) < 0.1)
        connection.register("lift_customers", outcomes.append_column("is_holdout", is_holdout))
        lift = Lift(
            {"measures": {row.pop("measure"): row for row in connection.sql(query).to_arrow_table().to_pylist()}}
        )
        counts["any effect"] += bool(lift.effects)
        for name in lift.effects:
            counts[f"{'raised' if lift.measures[name]['difference'] > 0 else 'lowered'} {name}"] += 1
        revenue = lift.measures["revenue"]
        counts["interval misses"] += not revenue["low"] <= 0 <= revenue["high"]
        counts["lowered revenue by a normal test"] += revenue["difference"] < -2.39 * revenue["standard_error"]
    return counts


def test_planted_effect_is_found_with_its_size():
    write_campaign(4000, effect=0.1)
    lift = run_cli_json("lift sent.csv orders.csv --cutoff 2024-03-04")
    assert lift["effects"] == ["bought_anything", "bought_listed", "revenue"]
    assert lift["measures"]["bought_listed"]["low"] < 0.1 < lift["measures"]["bought_listed"]["high"]
    assert lift["measures"]["revenue"]["low"] < 0.1 * np.exp(2 + 0.7**2 / 2) < lift["measures"]["revenue"]["high"]
    assert lift["verdict"].startswith("The campaign raised the share who bought anything")


def test_null_campaigns_of_a_heavy_tailed_shop_keep_the_stated_error_rates():
    generator = np.random.default_rng(0)
    bought = generator.random(1200) < 0.1
    revenue = bought * 20 * (1 + generator.pareto(1.0, 1200))
    listed = bought & (generator.random(1200) < 0.6)
    counts = run_null_campaigns(pa.table({"bought_anything": bought, "bought_listed": listed, "revenue": revenue}), 300)
    assert counts["lowered revenue by a normal test"] >= 15
    assert max(counts[verdict] for verdict in VERDICTS) <= 7  # 2.5 of each are expected
    assert 2 <= counts["any effect"] <= 24
    assert 5 <= counts["interval misses"] <= 25


def test_null_campaigns_of_online_retail_keep_the_stated_error_rates(real_logs):
    result = hmrec.Project(real_logs / "online_retail").build(recipe="repurchase", cutoff="2011-11-12")
    totals = Counter()
    for week in range(4):
        outcomes = result.sql(PERIOD_OUTCOMES, {"first_day": date(2011, 11, 12) + timedelta(weeks=week)})
        totals += (counts := run_null_campaigns(outcomes.to_arrow_table(), 250, seed=week))
        print(f"week {week + 1}: {dict(counts)}")
    print(f"of 1,000 campaigns: {dict(totals)}")
    assert max(totals[verdict] for verdict in VERDICTS) <= 18  # 8.3 of each are expected
    assert totals["any effect"] <= 65


def test_standing_control_group_with_exclude_sent_shows_no_effect():
    generator, log = np.random.default_rng(0), []
    for customer, weekly_rate in enumerate(np.minimum(0.4 * (1 + generator.pareto(1.5, 1500)), 20)):
        for day in generator.integers(1, 29, generator.poisson(4 * weekly_rate)):
            article = (customer + generator.geometric(0.4)) % 50
            log.append((f"c{customer}", f"a{article}", date(2024, 2, day), round(1 + generator.pareto(1.2), 2)))
    write_csv("orders.csv", "customer_id,article_id,date,price", log)
    project = hmrec.Project("orders.csv", recipe="own_purchases", k=2)
    project.build(cutoff="2024-02-15").export("sent/first.csv", holdout=0.5)

    def measure_second_campaign():
        project.build(cutoff="2024-02-22", rules={"exclude_sent": ["sent/first.csv"]}).export("second.csv", holdout=0.5)
        return project.lift("second.csv", cutoff="2024-02-22")

    assert measure_second_campaign().effects == []
    Path("sent/first.holdout.csv").unlink()  # the control group now keeps its best articles
    assert "lowered the share who bought from their list" in measure_second_campaign().verdict


def test_small_groups_no_control_group_and_a_short_log_are_named():
    write_campaign(40, effect=0.5)
    lift = hmrec.Project("orders.csv").lift("sent.csv", cutoff="2024-03-04")
    assert lift.effects == []
    assert "too small to tell" in str(lift)
    assert "The log ends on 2024-03-" in run_cli("lift sent.csv orders.csv --cutoff 2024-03-18", status=1).stderr
    write_csv("all.csv", "customer_id,rank,article_id", [(1, 1, "hat")])
    assert "no control group" in run_cli("lift all.csv orders.csv --cutoff 2024-03-04", status=1).stderr

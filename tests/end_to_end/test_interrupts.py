"""Ctrl-C stops each phase that would not end by itself."""

import gzip
import os
import signal
import threading
import time
from pathlib import Path

import duckdb
import pytest
from cases import mark_slow_after
from end_to_end.processes import (
    ENDLESS_QUERY,
    ENDLESS_RECIPE,
    assert_no_temp_files,
    read_consistent_build,
    run_until_label,
)
from shops import build_lists, create_project, generate_log, write_log, write_model

from hmrec.project import Listener

MAX_EPOCHS = 10**9
PHASES = {
    "reading": ("reading the input", "huge.csv.gz"),
    "sql": ("for everybody", "log.csv --recipe endless"),
    "sgd": ("itemcf_vectors 0%", f"log.csv --recipe itemcf --set itemcf.epochs={MAX_EPOCHS}"),
    "gensim": ("product2vec_vectors 0%", f"log.csv --recipe product2vec --set product2vec.epochs={MAX_EPOCHS}"),
    "trees": (
        "_trees 0%",
        "log.csv --set ranker.periods=1 --set ranker.min_hits=1",
    ),
    "writing": ("recommendations.parquet", "log.csv --recipe popular"),
}
# No setting makes these two phases long on a small shop.
FAULTS = {
    "trees": "stall=xgboost.Booster.update",
    "writing": "stall=pyarrow.parquet.ParquetWriter.write_table",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    directory = tmp_path_factory.mktemp("shop")
    build_lists(
        write_log(generate_log(customers=300, articles=100, rows=3000), directory / "log.csv"), directory / "build"
    )
    # Four gigabytes of lines, in a file of a few megabytes.
    lines = gzip.compress(b"c1,a1,2020-09-01\n" * 250_000)
    (directory / "huge.csv.gz").write_bytes(gzip.compress(b"customer_id,article_id,t_dat\n") + lines * 1000)
    return directory


@pytest.mark.parametrize("phase", mark_slow_after(2, PHASES))
def test_interrupt_stops_the_command(shop, phase):
    for name in ("log.csv", "huge.csv.gz"):
        Path(name).symlink_to(shop / name)
    valid = read_consistent_build(shop / "build")
    write_model("recipes/endless.sql", ENDLESS_RECIPE)
    label, arguments = PHASES[phase]
    command = ["build", *arguments.split(), "--out", shop / "build"]

    with run_until_label(label, *command, fault=FAULTS.get(phase, "watched")) as process:
        start_time = time.monotonic()
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
        assert process.wait() == 130
        elapsed_seconds = time.monotonic() - start_time

    # The documented limit is two seconds on an idle machine; concurrent processes stretch it.
    assert elapsed_seconds < 2 * (1 + os.getloadavg()[0])
    assert "Stopped" in message and "Traceback" not in message
    assert read_consistent_build(shop / "build") == valid


@pytest.fixture
def interruptible():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("recipe", ["itemcf", "product2vec"])
def test_interrupted_api_call_leaves_no_thread_and_can_be_repeated(interruptible, recipe):
    def interrupt(jobs):
        if any(job.label == f"{recipe}_vectors" and job.done for job in jobs):
            os.kill(os.getpid(), signal.SIGINT)

    write_log(generate_log())
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        create_project(listener=Listener(progress=interrupt)).build(recipe=recipe, **{recipe: {"epochs": MAX_EPOCHS}})
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()
    assert build_lists()
    assert_no_temp_files()


def test_interrupt_while_a_relation_is_read_is_an_interrupt(interruptible):
    with duckdb.connect(config={"threads": 1}) as connection:
        endless = connection.sql(f"select {ENDLESS_QUERY} as customer_id, 1 as article_id, today() as t_dat")
        shop = create_project(endless)

        def interrupt():
            while not Path("build/.hmrec/scratch").exists():
                time.sleep(0.05)
            time.sleep(0.5)
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            shop.build()

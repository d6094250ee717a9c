"""A real S3 server as the source and as the target."""

import gzip
import os
from importlib.util import find_spec
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import ClientError
from connectors.servers import PASSWORD, run_s3_server
from pyarrow import fs
from shops import collect_lists, run_cli

import hmrec
from hmrec.connectors.buckets import Bucket

pytestmark = pytest.mark.skipif(not find_spec("moto"), reason="moto, the S3 server, is not installed")
HEADER = "customer_id,article_id,date\n"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with run_s3_server(tmp_path_factory.mktemp("s3")) as variables, pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        endpoint = variables["AWS_ENDPOINT_URL"]
        store = fs.S3FileSystem(endpoint_override=endpoint, region="us-east-1", allow_bucket_creation=True)
        store.create_dir("shop")
        yield store


def put_object(store, key, text):
    with store.open_output_stream(f"shop/{key}", compression=None) as stream:
        stream.write(text.encode())


def test_reads_a_prefix_and_writes_an_object(store, data, from_files):
    for file in data.iterdir():
        put_object(store, f"data/{file.name}", file.read_text())
    put_object(store, "data/_temporary/orders.csv", f"{HEADER}c001,a01,2024-03-10\n")
    built = hmrec.Project("s3://shop/data/", recipe="repurchase").build()
    assert collect_lists(built) == collect_lists(from_files)
    assert run_cli("export s3://shop/out/lists.csv.gz").stdout == "s3://shop/out/lists.csv.gz\n"
    with store.open_input_file("shop/out/lists.csv.gz") as file:
        assert gzip.decompress(file.read()) == from_files.export("lists.csv").read_bytes()
    assert "within the project's input" in run_cli("export s3://shop/data/orders.csv", 2).output
    assert "is a directory" in run_cli("export s3://shop/out/ --format long", 2).output
    assert run_cli("export s3://none/lists.csv", 1).output.count("\n") == 1
    assert run_cli("clean").output == ""
    assert not list(Path("build").rglob("orders.csv"))


def test_changed_and_removed_objects_are_noticed_and_others_not_fetched(store, read):
    for week in (1, 2, 3):
        put_object(store, f"weeks/week {week}.csv", f"{HEADER}c,a{week},2024-03-0{week}\n")
    assert [row[1] for row in read("s3://shop/weeks")[0]] == ["a1", "a2", "a3"]
    (first,) = Path("read").rglob("week 1.csv")
    fetched = first.stat().st_ctime_ns
    put_object(store, "weeks/week 2.csv", f"{HEADER}c,b2,2024-03-02\n")
    store.delete_file("shop/weeks/week 3.csv")
    assert [row[1] for row in read("s3://shop/weeks")[0]] == ["a1", "b2"]
    assert first.stat().st_ctime_ns == fetched and not list(Path("read").rglob("week 3.csv"))
    assert [row[1] for row in read("s3://shop/weeks/*2.csv")[0]] == ["b2"]


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("s3://shop/nothing/", 2, "There is no object or directory s3://shop/nothing/."),
        ("s3://shop/odd/page.csv", 1, "Error: s3://shop/odd/page.csv is a web page"),
        ("s3://shop/odd/bare.csv", 1, "Error: s3://shop/odd/bare.csv has no column for the time"),
        (f"s3://key:{PASSWORD}@shop/data", 2, "The keys go in AWS_ACCESS_KEY_ID"),
    ],
)
def test_error_is_one_line_with_the_url(store, source, status, message):
    put_object(store, "odd/page.csv", "<html>Log in</html>")
    put_object(store, "odd/bare.csv", "customer_id,article_id\nc,a\n")
    (line,) = run_cli(f"build {source}", status).output.splitlines()
    assert message in line and PASSWORD not in line


@pytest.mark.parametrize("key", ["slashes//orders.csv", "brackets [1]/orders[2].csv", "untyped/0000_part_00"])
def test_unusual_keys_are_read_by_name_and_by_directory(store, read, key):
    boto3.client("s3").put_object(Bucket="shop", Key=key, Body=f"{HEADER}c,a,2024-03-01\n".encode())
    for source in (key, key.partition("/")[0]):
        assert [row[:2] for row in read(f"s3://shop/{source}")[0]] == [("c", "a")]


def test_endpoint_of_a_profile_is_used(store, read, tmp_path, monkeypatch):
    put_object(store, "profile/orders.csv", f"{HEADER}c,a,2024-03-01\n")
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    (config := tmp_path / "config").write_text(f"[profile local]\nendpoint_url = {endpoint}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(config))
    monkeypatch.setenv("AWS_PROFILE", "local")
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    assert Bucket("s3://shop/profile")._client.meta.endpoint_url == endpoint  # before any request is sent
    assert len(read("s3://shop/profile")[0]) == 1


def test_prefix_that_may_only_be_listed_is_read(store):
    put_object(store, "listed/orders.csv", f"{HEADER}c,a,2024-03-01\n")

    def deny(**_):
        raise ClientError({"Error": {"Code": "403"}}, "HeadObject")

    listed, missing = Bucket("s3://shop/listed"), Bucket("s3://shop/secret.csv")
    for bucket in (listed, missing):
        bucket._client.meta.events.register("before-call.s3.HeadObject", deny)
    assert listed.list_objects() == ["s3://shop/listed/orders.csv"]
    with pytest.raises(hmrec.HmrecError, match=r"403.*Check AWS_ACCESS_KEY_ID"):
        missing.list_objects()


def test_delta_table_is_refused(store, read):
    put_object(store, "lake/sales/_delta_log/0.json", "{}")
    put_object(store, "lake/sales/part-0.parquet", "")
    with pytest.raises(hmrec.HmrecError, match="s3://shop/lake/sales is a table in Delta Lake format"):
        read("s3://shop/lake")


def test_campaign_and_its_control_group_are_two_objects(store, data, from_files):
    for target in ("s3://shop/sent/mail.csv", "mail.csv"):
        from_files.export(target, holdout=0.3)
    with store.open_input_file("shop/sent/mail.holdout.csv") as file:
        assert file.read() == Path("mail.holdout.csv").read_bytes()
    project = hmrec.Project(data, cutoff="2024-03-04")
    assert project.lift("s3://shop/sent/mail.csv").to_dict() == project.lift("mail.csv").to_dict()

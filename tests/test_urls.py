import pytest

from hmrec.urls import mask_secrets, remove_secrets

BASE_URL = "postgresql://me@db.example.com:5432/shop"


@pytest.mark.parametrize(
    "name",
    ["password", "sslpassword", "oauth_client_secret", "scram_client_key", "pass%77ord", "X-Amz-Security-Token"],
)
@pytest.mark.parametrize("query", ["{}&sslmode=require", "sslmode=require&{}"])
def test_secret_parameter_is_neither_stored_nor_printed(name, query):
    url = f"{BASE_URL}?{query.format(f'{name}=hunter2')}"
    assert remove_secrets(url) == f"{BASE_URL}?sslmode=require"
    assert mask_secrets(f"--out={url} failed") == f"--out={url} failed".replace("hunter2", "***")


def test_other_parameters_and_paths_are_kept():
    url = f"{BASE_URL}?passfile=/run/pgpass&sslkey=/run/client.key&oauth_client_id=hmrec"
    assert remove_secrets(url) == mask_secrets(url) == url
    assert remove_secrets("data/a?password=b.csv") == "data/a?password=b.csv"

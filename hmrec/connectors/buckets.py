"""Lists, downloads and uploads objects in S3 and in stores that speak its protocol."""

import fnmatch
import glob
import itertools
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from hmrec.engine.files import write_atomically
from hmrec.errors import DataError, UsageError

PREFIX = "s3://"
CONCURRENT_DOWNLOADS = 8
HIDDEN_PREFIXES = (".", "_", "~$")


def includes_object(source: str, url: str) -> bool:
    """Return True if `source`, which is an object, a directory or a glob, includes the object `url`."""
    directory = f"{source.rstrip('/')}/"
    if url.startswith(directory):
        return not _is_hidden(url.removeprefix(directory))
    fixed_prefix = _get_fixed_prefix(source)
    patterns = (source, source.replace("**/", ""), f"{directory}*")
    return url == source or (
        url.startswith(fixed_prefix)
        and not _is_hidden(url.removeprefix(fixed_prefix))
        and any(fnmatch.fnmatchcase(url, pattern) for pattern in patterns)
    )


def _is_hidden(relative_key: str) -> bool:
    segments = relative_key.split("/")
    return any(segment.startswith(HIDDEN_PREFIXES) for segment in segments) or "images" in segments[:-1]


def _get_fixed_prefix(source: str) -> str:
    """Return the directory of `source` that precedes its first wildcard, with a trailing slash."""
    segments = source.rstrip("/").split("/")
    return "/".join(itertools.takewhile(lambda segment: not glob.has_magic(segment), segments)) + "/"


class Bucket:
    """boto3 finds the endpoint, the region and the keys in the environment and the profile, as the AWS CLI does."""

    def __init__(self, url: str) -> None:
        import boto3
        from botocore import UNSIGNED
        from botocore.config import Config

        self._url = url
        self._name, _, self._key = url.removeprefix(PREFIX).partition("/")
        self._root = f"{PREFIX}{self._name}/"
        self._etags: dict[str, str] = {}
        if not re.fullmatch(r"[\w.-]+", self._name) or not self._name.strip("."):
            raise UsageError(
                "An S3 address is s3://BUCKET/KEY. The keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        with self._translate_errors():
            session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)
            config = Config(
                connect_timeout=10,
                retries={"mode": "standard"},
                signature_version=None if session.get_credentials() else UNSIGNED,
                request_checksum_calculation="when_required",  # several compatible stores reject the default
            )
            self._client = session.client("s3", config=config)

    def list_all_objects(self) -> list[str]:
        """Return the URL of the object that the address names, or else of all objects under its fixed prefix."""
        from botocore.exceptions import ClientError

        with self._translate_errors():
            head_error = None
            if self._key and not self._key.endswith("/"):
                try:
                    self._etags = {self._url: self._get_etag(self._url)}
                except ClientError as error:  # a policy that allows listing only `key/` gives 403, not 404
                    head_error = error
            for prefix in dict.fromkeys([f"{self._url.rstrip('/')}/", _get_fixed_prefix(self._url)]):
                self._etags = self._etags or self._list_etags(prefix)
            if not self._etags and head_error and head_error.response["Error"]["Code"] != "404":
                raise head_error
        if not self._etags:
            raise UsageError(f"There is no object or directory {self._url}.")
        return sorted(self._etags)

    def list_objects(self) -> list[str]:
        """Return the URLs of the objects that the address stands for."""
        return [url for url in self.list_all_objects() if includes_object(self._url, url)]

    def mirror_objects(self, urls: Sequence[str], directory: Path) -> dict[Path, str]:
        """Make `directory` hold exactly the listed objects `urls`, and return each file with its URL."""
        files = {directory.joinpath(*map(_escape_segment, url.removeprefix(PREFIX).split("/"))): url for url in urls}
        retained_paths = {path for file in files for path in (file, _get_etag_path(file), *file.parents)}
        for path in sorted(set(directory.rglob("*")) - retained_paths, reverse=True):
            (path.rmdir if path.is_dir() else path.unlink)()
        with self._translate_errors(), ThreadPoolExecutor(CONCURRENT_DOWNLOADS) as pool:
            list(pool.map(self._download_if_changed, files, files.values()))
        return files

    def upload(self, file: Path) -> None:
        """Upload `file` to the address. S3 shows an object only once it is complete."""
        with self._translate_errors():
            self._client.upload_file(str(file), self._name, self._key)

    def _get_etag(self, url: str) -> str:
        key = url.removeprefix(self._root)
        return self._etags.get(url) or str(self._client.head_object(Bucket=self._name, Key=key)["ETag"])

    def _list_etags(self, prefix: str) -> dict[str, str]:
        paginator = self._client.get_paginator("list_objects_v2")
        pages = paginator.paginate(Bucket=self._name, Prefix=prefix.removeprefix(self._root))
        entries = (entry for page in pages for entry in page.get("Contents", ()))
        return {self._root + entry["Key"]: entry["ETag"] for entry in entries if not entry["Key"].endswith("/")}

    def _download_if_changed(self, file: Path, url: str) -> None:
        etag_path = _get_etag_path(file)
        with suppress(FileNotFoundError):
            if etag_path.read_text() == f"{self._get_etag(url)} {file.stat().st_size}":
                return
        file.parent.mkdir(parents=True, exist_ok=True)
        etag_path.unlink(missing_ok=True)
        response = self._client.get_object(Bucket=self._name, Key=url.removeprefix(self._root))  # one version
        with write_atomically(file) as temp_path, temp_path.open("wb") as stream:
            shutil.copyfileobj(response["Body"], stream, 2**20)
        etag_path.write_text(f"{response['ETag']} {response['ContentLength']}")

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError, Boto3Error, OSError, ValueError) as error:
            message = str(error).strip().partition("\n")[0].rstrip(".")
            is_denied = re.search(r"\((403|AccessDenied|InvalidAccessKeyId|SignatureDoesNotMatch)\)", message)
            advice = " Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY." if is_denied else ""
            raise DataError(f"{self._url}: {message}.{advice}") from None


def _escape_segment(segment: str) -> str:
    """Return a file name for a key's segment, which may be empty, `.` or `..`."""
    return segment if segment.strip("%.") else f"%{segment}"


def _get_etag_path(file: Path) -> Path:
    return file.with_name(f".{file.name[:200]}.tag")

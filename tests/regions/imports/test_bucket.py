import gzip
import os
import secrets
import subprocess
import sys

import pytest

from app.stores.objects import s3_client
from tests.support import Account, contents, http


@pytest.fixture
def put(deployment):
    """Copies a file to east's bucket as an operator would, and returns its name."""
    bucket = deployment.settings("east").media.buckets["east"]

    def copy(text):
        name = f"{secrets.token_hex(4)}.csv.gz"
        body = gzip.compress(text.encode())
        s3_client(bucket, 30).put_object(Bucket=bucket.name, Key=f"imports/{name}", Body=body)
        return name

    return copy


def as_a_task(deployment, scratch, *arguments):
    """With nothing but the region's settings to go by. Returns the exit code and the output."""
    done = subprocess.run(
        [sys.executable, "-m", "everfeed", "import", *arguments, "--from-bucket"],
        env=os.environ | deployment.settings("east").environment() | {"TMPDIR": str(scratch)},
        cwd=scratch,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


def test_a_task_imports_files_from_its_region_s_bucket(deployment, put, tmp_path):
    alice, bob = Account(deployment, "alice"), Account(deployment, "bob")
    files = {
        "follows": put(f"follower,followee\n{alice.id},{bob.id}\n"),
        "posts": put(f"author_id,content,created_at\n{bob.id},from the bucket,2020-01-02T03:04:05Z\n"),
    }
    for kind, name in files.items():
        code, output = as_a_task(deployment, tmp_path, kind, name)
        assert (code, f"Added 1 {kind}" in output) == (0, True), output
        assert http.get(f"{deployment.cdn.url}/imports/{name}").status_code == 404
    assert contents(alice.items("west")) == ["from the bucket"]
    assert list(tmp_path.rglob("copy*")) == []


def test_a_file_that_is_not_in_the_bucket_is_a_wrong_call(deployment, tmp_path):
    code, output = as_a_task(deployment, tmp_path, "follows", "absent.csv", "--dry-run")
    assert (code, "there is no s3://media/imports/absent.csv" in output) == (2, True), output

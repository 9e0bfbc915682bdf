import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.errors import WrongCall
from app.settings import Bucket
from regions.imports.lines import read_bucket_lines, read_lines


def read(folder, data):
    (folder / "file").write_bytes(data)
    return list(read_lines(folder / "file"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_gzip_is_known_by_its_content_and_a_bom_is_dropped(tmp_path, pack):
    assert read(tmp_path, pack("\ufeffé\r\nb".encode())) == [(1, "é\r\n"), (2, "b")]


def test_another_encoding_is_refused_by_line(tmp_path):
    with pytest.raises(WrongCall, match="line 5001 is not UTF-8"):
        read(tmp_path, b"ann,bob\n" * 5000 + "José,ann\n".encode("latin-1"))


def test_a_gzip_cut_short_is_refused(tmp_path):
    with pytest.raises(WrongCall, match="cut short"):
        read(tmp_path, gzip.compress(b"ann,bob\n" * 5000)[:-9])


def test_a_download_outlasts_a_503():
    statuses = [503, 200]

    class Storage(BaseHTTPRequestHandler):
        def do_HEAD(self, status=200):
            self.send_response(status)
            self.send_header("Content-Length", "8")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD(statuses.pop(0))
            self.wfile.write(b"ann,bob\n")

    with HTTPServer(("127.0.0.1", 0), Storage) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        bucket = Bucket(name="b", aws_region="us-east-1", endpoint=endpoint, access_key="a", secret_key="s")
        settings = SimpleNamespace(region="east", media=SimpleNamespace(buckets={"east": bucket}))
        try:
            assert list(read_bucket_lines(Path("follows.csv"), settings)) == [(1, "ann,bob\n")]
        finally:
            server.shutdown()
    assert statuses == []

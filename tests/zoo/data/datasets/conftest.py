import http.server
import io
import socket
import tarfile
import threading
import zipfile

import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def hosts_looked_up(monkeypatch):
    """Every host that Python is asked to reach; only loopback is let through."""
    hosts = []
    look_up = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        hosts.append(host)
        if host != "127.0.0.1":
            pytest.fail(f"A test tried to reach {host}")
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return hosts


@pytest.fixture
def pack():
    """Makes the bytes of a .tar.gz or .zip from a dict of file contents."""

    def pack(files, kind="tar"):
        buffer = io.BytesIO()
        if kind == "zip":
            with zipfile.ZipFile(buffer, "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        else:
            with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
                for name, content in files.items():
                    member = tarfile.TarInfo(name)
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
        return buffer.getvalue()

    return pack


@pytest.fixture
def local_copy(tmp_path, monkeypatch):
    """Writes files into a folder and makes it `ZOO_DATA`."""

    def write(files, folder="data"):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        monkeypatch.setenv("ZOO_DATA", str(tmp_path / folder))

    return write


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        if self.server.promised_bytes:
            self.send_header("Content-Length", self.server.promised_bytes)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    """A loopback server that answers every request with its `body`."""
    monkeypatch.delenv("ZOO_DATA", raising=False)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.status, server.promised_bytes = 0, 200, None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()

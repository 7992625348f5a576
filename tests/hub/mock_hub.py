"""A stand-in for the Hugging Face hub on localhost. Like the real one, it serves small files itself, and
redirects to a second server for the weights. python_client_test.py holds it to the official client."""

import hashlib
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

MODEL = "owner/model"
COMMIT = "c0" * 20


def is_large(name):
    return name.endswith(".safetensors")


def etag_of(name, data):
    if is_large(name):
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


@dataclass
class Reply:
    """A header whose value is None is left out. With no status, the server hangs up in silence."""

    status: int = None
    headers: dict = field(default_factory=dict)
    body: bytes = b""
    cut_after: int = None


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        self.file = unquote(urlsplit(self.path).path.rsplit("/", 1)[-1])
        self.server.requests.append(self)
        reply = self.server.reply_to(self)
        if reply.status is None:
            return
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(reply.body[: reply.cut_after])

    do_GET = do_HEAD = respond

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, usual_reply, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.usual_reply = usual_reply
        self.requests = []
        self.faults = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on many of these replies."""

    def fault(self, method, file, change, times=1000):
        """Passes the next replies about a file (or any, for None) through `change`, after earlier faults end."""
        self.faults += [(method, file, change)] * times

    def reply_to(self, request):
        reply = self.usual_reply(request)
        for fault in self.faults:
            method, file, change = fault
            if method == request.command and file in (None, request.file):
                self.faults.remove(fault)
                return change(reply)
        return reply

    def requests_for(self, method, file):
        return [request for request in self.requests if (request.command, request.file) == (method, file)]


class Hub(Server):
    def __init__(self, files, tls=None):
        self.files = files
        self.commit = COMMIT
        self.has_ranges = True
        self.storage = Server(lambda request: self.contents(request, {"ETag": '"of-the-storage"'}))
        super().__init__(self.resolve, tls)

    def stop(self):
        self.storage.stop()
        super().stop()

    def resolve(self, request):
        repository, _, rest = urlsplit(request.path).path.partition("/resolve/")
        if repository != "/" + MODEL:
            return Reply(401, {"X-Error-Message": "Invalid username or password."})
        if rest.split("/")[0] not in ("main", self.commit):
            return Reply(404, {"X-Error-Code": "RevisionNotFound"})
        headers = {"X-Repo-Commit": self.commit}
        if request.file not in self.files:
            return Reply(404, headers | {"X-Error-Code": "EntryNotFound"})
        data = self.files[request.file]
        etag = f'"{etag_of(request.file, data)}"'
        if not is_large(request.file):
            return self.contents(request, headers | {"ETag": etag})
        headers["Location"] = f"{self.storage.url}/{quote(request.file)}?signature=secret"
        return Reply(302, headers | {"X-Linked-ETag": etag, "X-Linked-Size": len(data)}, b"Found.")

    def contents(self, request, headers):
        data = self.files[request.file]
        if not (self.has_ranges and "Range" in request.headers):
            return Reply(200, headers, data)
        start = int(request.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        return Reply(206, headers | {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}, data[start:])

"""The environment variables mean what they do to huggingface_hub."""

import shutil
import ssl
import subprocess
import unittest
from tempfile import TemporaryDirectory

from hub_case import CONFIG, WEIGHTS, HubCase, answer
from mock_hub import MODEL, Reply, Server

# Variables, and the cache that they choose within the home folder.
CACHE_CASES = [
    ({"HF_HOME": "~/hf"}, "hf/hub"),
    ({"HF_HOME": "$HOME/${PART}/$UNSET", "PART": "a b"}, "a b/$UNSET/hub"),
    ({"HF_HUB_CACHE": "~/new", "HUGGINGFACE_HUB_CACHE": "~/old"}, "new"),
    ({"HUGGINGFACE_HUB_CACHE": "~/old"}, "old"),
]

# Variables, and the token that they choose when write_tokens() has run.
TOKEN_CASES = [
    ({}, "usual"),
    ({"HF_TOKEN": " first\r\n", "HUGGING_FACE_HUB_TOKEN": "second"}, "first"),
    ({"HF_TOKEN": "", "HUGGING_FACE_HUB_TOKEN": "second"}, "second"),
    ({"HF_TOKEN_PATH": "~/elsewhere"}, "other"),
    ({"HF_TOKEN_PATH": "~/absent"}, None),
    ({"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, None),
    ({"HF_HUB_DISABLE_IMPLICIT_TOKEN": "True", "HF_TOKEN": "first"}, None),
    ({"HF_HUB_DISABLE_IMPLICIT_TOKEN": "0"}, "usual"),
]

# Variables, and whether they forbid the network.
OFFLINE_CASES = [
    *(({"HF_HUB_OFFLINE": value}, True) for value in ("1", "on", "Yes", "TRUE")),
    *(({"HF_HUB_OFFLINE": value}, False) for value in ("0", "false", "no", "2")),
    ({"HF_HUB_OFFLINE": "", "TRANSFORMERS_OFFLINE": "1"}, True),
    ({"HF_HUB_OFFLINE": "0", "TRANSFORMERS_OFFLINE": "1"}, False),
]


def write_tokens(case):
    case.home.mkdir(exist_ok=True)
    (case.home / "token").write_text("usual\n")
    (case.scratch / "elsewhere").write_text("other\r\n")


def authorizations(server):
    return {request.headers["Authorization"] for request in server.requests}


class Variables(HubCase):
    def test_cache(self):
        for variables, cache in self.each(CACHE_CASES):
            with self.subTest(variables):
                self.succeeds(**variables)
                self.assertTrue((self.scratch / cache / self.root.name).is_dir())

    def test_token(self):
        for variables, token in self.each(TOKEN_CASES):
            with self.subTest(variables):
                write_tokens(self)
                self.succeeds(**variables)
                self.assertEqual(authorizations(self.hub), {token and f"Bearer {token}"})
                self.assertEqual(authorizations(self.hub.storage), {None})

    def test_token_stays_behind_when_a_mirror_redirects(self):
        mirror = Server(lambda request: Reply(308, {"Location": self.hub.url + request.path}))
        self.addCleanup(mirror.stop)
        self.succeeds(HF_ENDPOINT=mirror.url, HF_TOKEN="secret")
        self.assertEqual(authorizations(mirror), {"Bearer secret"})
        self.assertEqual(authorizations(self.hub), {None})

    def test_offline(self):
        for variables, is_offline in self.each(OFFLINE_CASES):
            with self.subTest(variables):
                if is_offline:
                    self.fails(f"the cache lacks {CONFIG}, and HF_HUB_OFFLINE", **variables)
                    self.assertEqual(self.hub.requests, [])
                else:
                    self.succeeds(**variables)

    def test_endpoint(self):
        self.fails("starts with https://", HF_ENDPOINT=self.hub.url.removeprefix("http://"))
        self.succeeds(HF_ENDPOINT=self.hub.url + "/")
        self.assertEqual(self.hub.requests[0].requestline.split()[1], f"/{MODEL}/resolve/main/{CONFIG}")

    def test_timeouts(self):
        self.fails("HF_HUB_ETAG_TIMEOUT is not a whole number", HF_HUB_ETAG_TIMEOUT="1.5")
        self.succeeds(HF_HUB_ETAG_TIMEOUT="9" * 18, HF_HUB_DOWNLOAD_TIMEOUT="0")

    def test_no_symlinks(self):
        self.succeeds(HF_HUB_DISABLE_SYMLINKS="1")
        self.assertFalse((self.snapshot / WEIGHTS).is_symlink())
        self.assert_only_blobs_of()
        self.succeeds(HF_HUB_OFFLINE="1")

    def test_proxy(self):
        proxy = Server(answer(403))
        self.addCleanup(proxy.stop)
        self.fails("answered 403", HTTP_PROXY=proxy.url)
        self.assertEqual(self.hub.requests, [])
        self.succeeds(HTTP_PROXY=proxy.url, NO_PROXY="127.0.0.1")

    @unittest.skipUnless(shutil.which("openssl"), "needs the openssl program")
    def test_certificates(self):
        with TemporaryDirectory() as folder:
            key, certificate = f"{folder}/key", f"{folder}/certificate.pem"
            for arguments in (
                ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=mock",
                 "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                ["rehash", folder],
            ):
                subprocess.run(["openssl", *arguments], check=True, capture_output=True)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, key)
            for variables in ({"SSL_CERT_FILE": certificate}, {"SSL_CERT_DIR": folder}):
                self.start_afresh(tls=tls)
                self.fails("SSL_CERT_FILE can name")
                self.succeeds(**variables)


if __name__ == "__main__":
    unittest.main()

"""Downloads from a server that misbehaves."""

import gzip
import hashlib
import signal
import threading
import unittest
from dataclasses import replace

from hub_case import CONFIG, HANG, PREPROCESSOR, WEIGHTS, HubCase, answer, cut_after, flip_last_bit, with_headers
from mock_hub import COMMIT, MODEL

AT_ONCE = {"Retry-After": 0}


class Checks(HubCase):
    def test_wrong_weights_never_enter_the_cache(self):
        unannounced = {"Content-Length": None}
        for change, cause in self.each([
            (lambda reply: replace(reply, body=flip_last_bit(reply.body)), "checksum is wrong"),
            (lambda reply: replace(reply, body=reply.body[:100]), "100 bytes in place of"),
            (answer(200, body=b"<html>Please log in</html>"), "26 bytes in place of"),
            (lambda reply: replace(reply, body=reply.body * 2, headers=unannounced), "too long"),
            (answer(206, {"Content-Range": "bytes 5-9/*"}, b"12345"), "a part is missing"),
        ]):
            with self.subTest(cause):
                self.hub.storage.fault("GET", WEIGHTS, change, times=1)
                self.fails(f"is not {WEIGHTS}: .*{cause}")
                self.assert_only_blobs_of(CONFIG)
                self.succeeds()

    def test_a_small_file_is_held_to_its_git_name(self):
        self.hub.fault("GET", PREPROCESSOR, lambda reply: replace(reply, body=reply.body.replace(b"0.5", b"0.4")))
        self.fails("checksum is wrong")
        self.assertFalse(self.blob(PREPROCESSOR).exists())

    def test_other_forms_of_etag(self):
        data = self.hub.files[CONFIG]
        git_sha256 = hashlib.sha256(b"blob %d\0" % len(data) + data).hexdigest()
        for etag in self.each([self.blob(CONFIG).name, git_sha256, hashlib.sha1(data).hexdigest(), "Mirror_7-w"]):
            with self.subTest(etag):
                self.hub.fault("HEAD", CONFIG, with_headers({"ETag": f'W/"{etag}"'}))
                self.succeeds()
                self.assertEqual((self.root / "blobs" / etag).read_bytes(), data)

    def test_a_file_with_no_size(self):
        for method in ("HEAD", "GET"):
            self.hub.fault(method, None, with_headers({"Content-Length": None, "X-Linked-Size": None}))
        self.succeeds()
        self.assert_only_blobs_of(CONFIG, PREPROCESSOR, WEIGHTS)

    def test_a_file_that_cannot_be_checked(self):
        self.hub.fault("HEAD", CONFIG, with_headers({"Content-Length": None, "ETag": "opaque"}))
        self.fails("neither a size nor a checksum")

    def test_a_proxy_that_compresses(self):
        compressed = gzip.compress(self.hub.files[CONFIG])
        self.hub.fault("GET", CONFIG, answer(200, {"Content-Encoding": "gzip"}, compressed))
        self.succeeds()

    def test_headers_cannot_lead_out_of_the_cache(self):
        for header in ("X-Repo-Commit", "ETag", "X-Linked-ETag"):
            for value in self.each(["../../../../escaped", "{scratch}/escaped", "..", "", "a" * 300]):
                with self.subTest(header=header, value=value):
                    self.hub.fault("HEAD", CONFIG, with_headers({header: value.format(scratch=self.scratch)}))
                    self.fails(f"no valid {header.lower()} header")
                    self.assertEqual(list(self.scratch.iterdir()), [])

    def test_the_commit_of_an_absent_file_cannot_either(self):
        self.hub.fault("HEAD", CONFIG, answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": "../../../.."}))
        self.fails("no valid x-repo-commit header")
        self.assertEqual(list(self.scratch.iterdir()), [])


class Retries(HubCase):
    def test_passing_failures(self):
        for status in self.each([408, 429, 500, 502, 503, 504]):
            with self.subTest(status):
                self.hub.fault("HEAD", CONFIG, answer(status, AT_ONCE), times=2)
                self.hub.storage.fault("GET", WEIGHTS, answer(status, AT_ONCE, b"Sorry"), times=2)
                self.assertEqual(self.succeeds().count(f"answered {status}; trying again"), 4)

    def test_failures_that_name_no_delay(self):
        self.hub.fault("HEAD", CONFIG, answer(), times=1)
        self.hub.storage.fault("GET", WEIGHTS, answer(503), times=1)
        self.succeeds()

    def test_a_lasting_failure(self):
        self.hub.fault("HEAD", CONFIG, answer(503, AT_ONCE))
        self.fails("answered 503, in 6 tries")
        self.assertEqual(len(self.hub.requests), 6)

    def test_a_long_delay_is_left_to_the_user(self):
        for headers in self.each([{"Retry-After": 3600}, {"RateLimit": '"resolvers";r=0;t=3600'}]):
            self.hub.fault("HEAD", CONFIG, answer(429, headers))
            self.fails("answered 429; try again in 3600 s")

    def test_a_cut_transfer_resumes(self):
        self.hub.storage.fault("GET", WEIGHTS, cut_after(1000), times=1)
        self.hub.storage.fault("GET", WEIGHTS, lambda reply: replace(reply, body=reply.body[:500]), times=1)
        self.succeeds()
        ranges = [request.headers["Range"] for request in self.hub.storage.requests]
        self.assertEqual(ranges, [None, "bytes=1000-", "bytes=1500-"])

    def test_a_server_without_ranges(self):
        self.hub.has_ranges = False
        self.hub.storage.fault("GET", WEIGHTS, cut_after(1000), times=1)
        self.succeeds()
        self.assert_only_blobs_of(CONFIG, PREPROCESSOR, WEIGHTS)

    def test_progress_renews_the_tries(self):
        for change, times in ((answer(503, AT_ONCE), 4), (cut_after(1000), 1), (answer(503, AT_ONCE), 4)):
            self.hub.storage.fault("GET", WEIGHTS, change, times)
        self.succeeds()

    def test_a_silent_server(self):
        over = threading.Event()
        self.addCleanup(over.set)
        self.hub.storage.fault("GET", WEIGHTS, lambda reply: over.wait() and reply, times=1)
        self.assertIn("did not answer in time", self.succeeds(HF_HUB_DOWNLOAD_TIMEOUT="1"))

    def test_an_interrupted_download_leaves_nothing(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a child inherits an ignored signal
        for number in self.each([signal.SIGINT, signal.SIGTERM]):
            self.interrupt_halfway(number)
            self.assert_only_blobs_of(CONFIG)
            self.assertEqual([path.name for path in self.snapshot.iterdir()], [CONFIG])
            self.assertEqual([path for path in self.scratch.rglob(".*") if path.is_file()], [])
            self.succeeds()

    def interrupt_halfway(self, number):
        halfway, over = threading.Event(), threading.Event()
        self.addCleanup(over.set)
        # The request for the rest shows that the first part has been written.
        self.hub.storage.fault("GET", WEIGHTS, cut_after(8000), times=1)
        self.hub.storage.fault("GET", WEIGHTS, lambda reply: halfway.set() or over.wait() and reply, times=1)
        process = self.start()
        self.assertTrue(halfway.wait(HANG))
        process.send_signal(number)
        process.communicate(timeout=HANG)
        self.assertEqual(process.returncode, -number)


class Redirects(HubCase):
    def test_a_loop(self):
        for method in self.each(["HEAD", "GET"]):
            self.hub.fault(method, CONFIG, answer(302, {"Location": CONFIG}))
            self.fails("more than 20 redirects")

    def test_a_renamed_model(self):
        for method in ("HEAD", "GET"):
            self.hub.fault(method, CONFIG, answer(307, {"Location": f"/{MODEL}/resolve/{COMMIT}/{CONFIG}"}), times=1)
        self.succeeds(HF_TOKEN="secret")
        self.assertEqual({request.headers["Authorization"] for request in self.hub.requests}, {"Bearer secret"})

    def test_only_http_is_followed(self):
        (self.scratch / CONFIG).write_bytes(self.hub.files[CONFIG])
        self.hub.fault("GET", CONFIG, answer(302, {"Location": (self.scratch / CONFIG).as_uri()}))
        self.fails("not an address that starts with https")


class Messages(HubCase):
    def test_a_model_that_is_not_there(self):
        self.fails("missing, private or gated; no token was sent", model="owner/other")
        errors = self.fails("missing, private or gated; check that your token", model="owner/other", HF_TOKEN="secret")
        self.assertNotIn("secret", errors)

    def test_the_causes_that_the_hub_names(self):
        for status, headers, pattern in self.each([
            (404, {"X-Error-Code": "RepoNotFound"}, "missing, private or gated"),
            (403, {"X-Error-Code": "GatedRepo"}, "the model is gated"),
            (403, {"X-Error-Message": "Disabled \x1b[2J"}, r"403 .Disabled \\x1b"),
            (404, {}, "404 for config.json: either there is no such model"),
            (200, {}, "no valid x-repo-commit header; check HF_ENDPOINT"),
        ]):
            with self.subTest(pattern):
                self.hub.fault("HEAD", CONFIG, answer(status, headers))
                self.fails(pattern)

    def test_a_model_without_safetensors(self):
        del self.hub.files[WEIGHTS]
        self.fails(f"it has no {WEIGHTS} or {WEIGHTS}.index.json")

    def test_no_password_or_signature_is_printed(self):
        self.hub.storage.fault("GET", WEIGHTS, answer(403))
        errors = self.fails("answered 403", HF_ENDPOINT=self.hub.url.replace("//", "//user:secret@"))
        self.assertNotIn("secret", errors)


if __name__ == "__main__":
    unittest.main()

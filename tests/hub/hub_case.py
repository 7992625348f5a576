"""Runs the program that LLAS_VIT names against a mock hub, with a scratch folder as its home."""

import functools
import os
import subprocess
import unittest
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mock_hub import COMMIT, MODEL, Hub, Reply, etag_of

FIXTURES = Path(__file__).resolve().parents[1] / "vit/fixtures"
CONFIG = "config.json"
PREPROCESSOR = "preprocessor_config.json"
PROCESSOR = "processor_config.json"
WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"
HANG = 120  # seconds after which a test has surely hung


def command(model):
    return [os.path.abspath(os.environ["LLAS_VIT"]), "-m", model, "-i", FIXTURES / "photo.png", "-t", "1"]


@functools.cache
def output_from_folder(fixture):
    return subprocess.run(command(FIXTURES / fixture), capture_output=True, text=True, check=True).stdout


def answer(status=None, headers=None, body=b""):
    return lambda _: Reply(status, headers or {}, body)


def with_headers(headers):
    return lambda reply: replace(reply, headers=reply.headers | headers)


def cut_after(count):
    return lambda reply: replace(reply, cut_after=count)


def flip_last_bit(data):
    return data[:-1] + bytes([data[-1] ^ 1])


class HubCase(unittest.TestCase):
    def setUp(self):
        self.start_afresh()

    def start_afresh(self, fixture="vit", tls=None):
        folder = TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)
        self.fixture = fixture
        self.hub = Hub({path.name: path.read_bytes() for path in (FIXTURES / fixture).iterdir()}, tls)
        self.addCleanup(self.hub.stop)
        self.home = self.scratch / "huggingface"
        self.root = self.home / "hub/models--owner--model"
        self.snapshot = self.root / "snapshots" / COMMIT
        self.marks = self.root / ".no_exist" / COMMIT

    def each(self, cases):
        """Gives each case a hub and a cache of its own."""
        for case in cases:
            self.start_afresh()
            yield case

    def environment(self, **variables):
        """Nothing of the user's reaches the program: no token, cache or proxy."""
        kept = {name: value for name, value in os.environ.items() if name.endswith(("SAN_OPTIONS", "LIBRARY_PATH"))}
        return kept | {"HOME": self.scratch, "HF_HOME": self.home, "HF_ENDPOINT": self.hub.url} | variables

    def start(self, model=MODEL, **variables):
        process = subprocess.Popen(command(model), env=self.environment(**variables), cwd=self.scratch, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.kill)
        return process

    def finishes(self, process):
        output, errors = process.communicate(timeout=HANG)
        self.assertEqual(process.returncode, 0, errors)
        self.assertEqual(output, output_from_folder(self.fixture))
        return errors

    def succeeds(self, **variables):
        return self.finishes(self.start(**variables))

    def fails(self, pattern, **variables):
        process = self.start(**variables)
        output, errors = process.communicate(timeout=HANG)
        self.assertEqual((process.returncode, output), (1, ""), errors)
        self.assertRegex(errors.splitlines()[-1], pattern)
        return errors

    def blob(self, file):
        return self.root / "blobs" / etag_of(file, self.hub.files[file])

    def assert_only_blobs_of(self, *files):
        self.assertEqual({path: path.read_bytes() for path in self.root.glob("blobs/*")},
                         {self.blob(file): self.hub.files[file] for file in files})

    def put_in_cache(self, *files):
        """As another client leaves them."""
        for folder in (self.snapshot, self.marks, self.root / "blobs", self.root / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        (self.root / "refs/main").write_text(COMMIT)
        for file in files:
            self.blob(file).write_bytes(self.hub.files[file])
            (self.snapshot / file).symlink_to(f"../../blobs/{self.blob(file).name}")

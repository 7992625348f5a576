"""llas-vit and huggingface_hub share a cache, and read the environment alike."""

import importlib.util
import json
import subprocess
import sys
import unittest

import environment_test
from hub_case import CONFIG, HANG, INDEX, PREPROCESSOR, PROCESSOR, WEIGHTS, HubCase
from mock_hub import COMMIT, MODEL

SKIPPED = 77


class PythonClient(HubCase):
    def python(self, code, **variables):
        """Gives the JSON that the code prints."""
        environment = self.environment(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1", **variables)
        result = subprocess.run([sys.executable, "-c", "import json, huggingface_hub as hub\n" + code], env=environment,
                                cwd=self.scratch, capture_output=True, text=True, timeout=HANG)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def download_with_python(self, files, **variables):
        return self.python(f"print(json.dumps([hub.hf_hub_download({MODEL!r}, f) for f in {files!r}]))", **variables)

    def test_python_uses_what_llas_cached(self):
        self.succeeds()
        files = [CONFIG, PREPROCESSOR, WEIGHTS]
        self.assertEqual(self.download_with_python(files, HF_HUB_OFFLINE="1"), [str(self.snapshot / f) for f in files])
        found = self.python(f"""
scan = hub.scan_cache_dir()
(repository,) = scan.repos
is_absent = hub.try_to_load_from_cache({MODEL!r}, {PROCESSOR!r}) is hub._CACHED_NO_EXIST
print(json.dumps([len(scan.warnings), repository.nb_files, repository.refs["main"].commit_hash, is_absent]))""")
        self.assertEqual(found, [0, len(files), COMMIT, True])

    def test_llas_uses_the_shards_that_python_cached(self):
        for variables in ({}, {"HF_HUB_DISABLE_SYMLINKS": "1"}):
            self.start_afresh("vit_headless")
            shards = sorted(set(json.loads(self.hub.files[INDEX])["weight_map"].values()))
            self.download_with_python([CONFIG, PREPROCESSOR, INDEX, *shards], **variables)
            self.succeeds(HF_HUB_OFFLINE="1")

    def test_llas_waits_for_the_lock_that_python_holds(self):
        processes, waited = [], []

        def start_llas_meanwhile(reply):
            processes.append(self.start())
            waited.append(any("waiting for another program" in line for line in processes[0].stderr))
            return reply

        self.hub.storage.fault("GET", WEIGHTS, start_llas_meanwhile, times=1)
        self.download_with_python([WEIGHTS], HF_HUB_DOWNLOAD_TIMEOUT=str(HANG))
        self.finishes(processes[0])
        self.assertEqual((waited, len(self.hub.storage.requests)), ([True], 1))

    def test_python_agrees_with_the_expected_values(self):
        environment_test.write_tokens(self)
        caches = [(variables, str(self.scratch / cache)) for variables, cache in environment_test.CACHE_CASES]
        for expression, cases in (
            ("constants.HF_HUB_CACHE", caches),
            ("get_token_to_send(None)", environment_test.TOKEN_CASES),
            ("constants.HF_HUB_OFFLINE", environment_test.OFFLINE_CASES),
        ):
            found = self.python(f"""
import importlib, os, unittest.mock
from huggingface_hub import constants
from huggingface_hub.utils import get_token_to_send
results = []
for variables, _ in {cases!r}:
    with unittest.mock.patch.dict(os.environ, variables):
        importlib.reload(constants)
        results.append({expression})
print(json.dumps(results))""")
            self.assertEqual(found, [expected for _, expected in cases])


if __name__ == "__main__":
    if not importlib.util.find_spec("huggingface_hub"):
        print("skipped: huggingface_hub is not installed")
        sys.exit(SKIPPED)
    unittest.main()

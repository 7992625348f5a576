"""What goes into the cache, and what is made of a cache that others wrote."""

import fcntl
import json
import shutil
import threading
import unittest

from hub_case import CONFIG, HANG, INDEX, PREPROCESSOR, PROCESSOR, WEIGHTS, HubCase, answer, flip_last_bit
from mock_hub import COMMIT

SHARDS = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
NEWER_COMMIT = "d1" * 20


class FirstDownload(HubCase):
    def test_the_second_run_asks_nothing(self):
        self.assertIn(f"downloaded {self.snapshot / WEIGHTS}", self.succeeds())
        self.assert_only_blobs_of(CONFIG, PREPROCESSOR, WEIGHTS)
        self.assertEqual((self.root / "refs/main").read_text(), COMMIT)
        self.assertEqual([path.name for path in self.marks.iterdir()], [PROCESSOR])
        self.hub.requests.clear()
        self.succeeds()
        self.assertEqual(self.hub.requests, [])

    def test_both_processor_files_are_fetched(self):
        self.hub.files[PROCESSOR] = b"{}"
        self.succeeds()
        self.assert_only_blobs_of(CONFIG, PREPROCESSOR, PROCESSOR, WEIGHTS)

    def test_timm_needs_neither(self):
        self.start_afresh("timm_vit")
        self.succeeds()
        self.assertEqual({request.file for request in self.hub.requests}, {CONFIG, WEIGHTS})

    def test_eight_at_once(self):
        together = threading.Barrier(8, timeout=HANG)

        def wait_for_all(reply):
            together.wait()
            return reply

        self.hub.fault("HEAD", CONFIG, wait_for_all, times=8)
        for process in [self.start() for _ in range(8)]:
            self.finishes(process)
        self.assert_only_blobs_of(CONFIG, PREPROCESSOR, WEIGHTS)
        self.assertEqual(len(self.hub.storage.requests), 1)

    def test_a_locked_blob_is_awaited(self):
        lock = self.home / "hub/.locks" / self.root.name / f"{self.blob(WEIGHTS).name}.lock"
        lock.parent.mkdir(parents=True)
        with lock.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            process = self.start()
            self.assertTrue(any("waiting for another program" in line for line in process.stderr))
            self.blob(WEIGHTS).write_bytes(self.hub.files[WEIGHTS])
        self.finishes(process)
        self.assertEqual(self.hub.storage.requests, [])

    def test_a_cache_that_allows_no_locks(self):
        (self.home / "hub").mkdir(parents=True)
        (self.home / "hub/.locks").touch()
        self.succeeds()

    def rename_shard(self, name):
        self.start_afresh("vit_headless")
        self.hub.files[name] = self.hub.files.pop(SHARDS[0])
        self.hub.files[INDEX] = self.hub.files[INDEX].replace(f'"{SHARDS[0]}"'.encode(), json.dumps(name).encode())

    def test_the_name_of_a_shard_stays_text(self):
        self.rename_shard("a b?c#d%41é.safetensors")
        self.succeeds()

    def test_the_name_of_a_shard_cannot_lead_out_of_the_cache(self):
        for name in ("../../../../../escaped.safetensors", "..\0.safetensors"):
            self.rename_shard(name)
            self.fails("in the same folder|not a plain file name")
            self.assertEqual(list(self.scratch.iterdir()), [self.home])
            self.assertEqual(self.hub.storage.requests, [])


class Names(HubCase):
    def test_a_folder_with_the_owners_name_does_not_hide_the_model(self):
        (self.scratch / "owner").mkdir()
        self.succeeds()


class BareNotFound(HubCase):
    def test_it_is_not_recorded(self):
        for file in (CONFIG, PREPROCESSOR, WEIGHTS):
            for method in self.each(["HEAD", "GET"]):
                with self.subTest(file=file, method=method):
                    self.hub.fault(method, file, answer(404, {"X-Repo-Commit": COMMIT}), times=1)
                    self.fails(f"404 for {file}")
                    self.assertFalse((self.marks / file).exists())
                    self.succeeds()

    def test_from_the_storage(self):
        self.hub.storage.fault("GET", WEIGHTS, answer(404), times=1)
        self.fails(f"404 for {WEIGHTS}")
        self.assertFalse(self.marks.exists())
        self.succeeds()

    def list_files(self):
        body = json.dumps({"siblings": [{"rfilename": name} for name in self.hub.files]}).encode()
        self.hub.fault("GET", COMMIT, answer(200, body=body))

    def test_for_a_file_that_the_model_lists(self):
        for cached in self.each([(), (CONFIG, PREPROCESSOR, WEIGHTS)]):
            if cached:
                self.put_in_cache(*cached)
            self.hub.files[PROCESSOR] = b"{}"
            self.list_files()
            self.hub.fault("HEAD", PROCESSOR, answer(404))
            self.fails(f"404 for {PROCESSOR}, which the model has")

    def test_for_a_file_that_the_model_does_not_list(self):
        self.list_files()
        self.hub.fault("HEAD", PROCESSOR, answer(404))
        self.succeeds()

    def test_a_mirror_that_never_says_more(self):
        self.start_afresh("vit_headless")
        for file in (PROCESSOR, WEIGHTS):
            self.hub.fault("HEAD", file, answer(404))
        self.succeeds()
        self.assertFalse(self.marks.exists())
        self.succeeds(HF_HUB_OFFLINE="1")


class EarlierCache(HubCase):
    def test_shards_with_no_marks(self):
        self.start_afresh("vit_headless")
        self.put_in_cache(CONFIG, PREPROCESSOR, INDEX, *SHARDS)
        self.succeeds(HF_HUB_OFFLINE="1")
        self.assertEqual(self.hub.requests, [])

    def test_a_whole_model_needs_no_hub(self):
        for failure in self.each([answer(), answer(503), answer(401)]):
            self.put_in_cache(CONFIG, PREPROCESSOR, WEIGHTS)
            self.hub.fault("HEAD", None, failure)
            self.succeeds()
            self.assertEqual([request.file for request in self.hub.requests], [PROCESSOR])

    def test_a_partial_model_does(self):
        self.put_in_cache(CONFIG, PREPROCESSOR)
        self.fails(f"the cache lacks {WEIGHTS}", HF_HUB_OFFLINE="1")
        self.hub.fault("HEAD", PROCESSOR, answer(403))
        self.fails(f"403 for {PROCESSOR}")

    def test_a_damaged_blob_is_replaced(self):
        for file in (PREPROCESSOR, WEIGHTS):
            for damage in self.each([flip_last_bit, lambda data: data[:100], None]):
                self.put_in_cache(CONFIG, PREPROCESSOR, WEIGHTS)
                if damage:
                    self.blob(file).write_bytes(damage(self.hub.files[file]))
                else:
                    self.blob(file).unlink()
                self.fails(f"the cached {file} is damaged", HF_HUB_OFFLINE="1")
                self.succeeds()
                self.assert_only_blobs_of(CONFIG, PREPROCESSOR, WEIGHTS)

    def test_damage_after_a_check_is_noticed(self):
        self.succeeds()
        self.blob(WEIGHTS).write_bytes(flip_last_bit(self.hub.files[WEIGHTS]))
        self.fails("is damaged", HF_HUB_OFFLINE="1")

    def test_a_blob_in_the_shared_store(self):
        self.put_in_cache(CONFIG, PREPROCESSOR, WEIGHTS)
        shared = self.home / "hub/blobs/ab" / ("ab" * 32)
        shared.parent.mkdir(parents=True)
        self.blob(WEIGHTS).rename(shared)
        self.blob(WEIGHTS).symlink_to(f"../../blobs/ab/{shared.name}")
        self.succeeds(HF_HUB_OFFLINE="1")
        shared.write_bytes(b"another model's")
        self.succeeds()
        self.assertEqual(shared.read_bytes(), b"another model's")

    def test_false_marks_are_removed(self):
        self.put_in_cache(CONFIG)
        for file in (PREPROCESSOR, WEIGHTS, INDEX):
            (self.marks / file).touch()
        self.succeeds()
        self.assertEqual({path.name for path in self.marks.iterdir()}, {INDEX, PROCESSOR})

    def test_a_commit_that_the_hub_has_dropped(self):
        self.put_in_cache(CONFIG)
        self.hub.commit = NEWER_COMMIT
        self.succeeds()
        self.assertEqual((self.root / "refs/main").read_text(), NEWER_COMMIT)
        self.assertEqual(self.hub.requests_for("GET", CONFIG), [])

    def test_a_failure_keeps_the_commit(self):
        self.put_in_cache(CONFIG)
        self.hub.commit = NEWER_COMMIT
        del self.hub.files[WEIGHTS]
        self.fails("it has no")
        self.assertEqual((self.root / "refs/main").read_text(), COMMIT)

    def test_a_ref_that_is_no_commit(self):
        self.put_in_cache(CONFIG, PREPROCESSOR, WEIGHTS)
        shutil.copytree(self.snapshot, self.scratch / "outside")
        (self.root / "refs/main").write_text("../../../../outside")
        self.succeeds()
        self.assertEqual((self.root / "refs/main").read_text(), COMMIT)


if __name__ == "__main__":
    unittest.main()

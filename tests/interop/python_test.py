"""Exchanges arrays with the module of examples/python, which must be on PYTHONPATH."""

import gc
import unittest
import weakref

import lesson
import numpy as np

try:
    import torch
except ImportError:
    torch = None


class OlderProducer:
    """An array of a library from before DLPack 1.0."""

    def __dlpack__(self, stream: None = None) -> object:
        return np.ones((2, 2), np.float32).__dlpack__()


class NumPyTest(unittest.TestCase):
    def setUp(self) -> None:
        self.array = np.arange(12, dtype=np.float32).reshape(3, 4)

    def test_llas_writes_into_a_view(self) -> None:
        expected = self.array.copy()
        expected[::-1, 1::2] *= 3
        lesson.scale(self.array[::-1, 1::2], 3)
        np.testing.assert_array_equal(self.array, expected)

    def test_a_view_comes_back_without_a_copy(self) -> None:
        for view in self.array, self.array[::-1, 1::2], self.array[1, 2, ...], self.array[:0]:
            result = np.from_dlpack(lesson.transpose(view))
            np.testing.assert_array_equal(result, view.T, strict=True)
            self.assertEqual(np.shares_memory(result, view), view.size > 0)

    def test_a_result_outlives_its_tensor(self) -> None:
        result = np.from_dlpack(lesson.row_sums(self.array))
        np.from_dlpack(lesson.row_sums(-self.array))
        np.testing.assert_array_equal(result, self.array.sum(-1))

    def test_the_owner_lives_as_long_as_its_last_view(self) -> None:
        array = np.ones(3, np.float32)
        owner = weakref.ref(array)
        tensor = lesson.transpose(array)
        result = np.from_dlpack(tensor)
        tensor.__dlpack__(max_version=(1, 0))  # a capsule that nobody takes
        del array, tensor
        gc.collect()
        self.assertIsNotNone(owner())
        del result
        self.assertIsNone(owner())

    def test_read_only_stays_read_only(self) -> None:
        self.array.flags.writeable = False
        self.assertFalse(np.from_dlpack(lesson.transpose(self.array)).flags.writeable)
        with self.assertRaisesRegex(RuntimeError, "constant memory"):
            lesson.scale(self.array, 2)

    def test_another_type_is_refused_and_released(self) -> None:
        for name in np.typecodes["AllInteger"] + "?edFD":
            array = np.ones(3, name)
            owner = weakref.ref(array)
            with self.assertRaisesRegex(RuntimeError, f"holds {array.dtype}, not float32"):
                lesson.scale(array, 2)
            del array
            self.assertIsNone(owner())

    def test_what_the_lesson_does_not_do_is_refused(self) -> None:
        tensor = lesson.transpose(self.array)
        for options in {}, {"max_version": (0, 8)}, {"max_version": (1, 0), "dl_device": (2, 0)}:
            with self.assertRaises(BufferError):
                tensor.__dlpack__(**options)
        with self.assertRaisesRegex(TypeError, "max_version"):
            lesson.scale(OlderProducer(), 2)

    def test_a_copy_is_made_on_request(self) -> None:
        result = np.from_dlpack(lesson.transpose(self.array), copy=True)
        np.testing.assert_array_equal(result, self.array.T)
        self.assertFalse(np.shares_memory(result, self.array))


@unittest.skipIf(torch is None, "PyTorch is not installed")
class PyTorchTest(unittest.TestCase):
    def test_tensors_go_in_and_out_without_a_copy(self) -> None:
        tensor = torch.arange(12.0).reshape(3, 4)
        lesson.scale(tensor[1:, ::2], -1)
        self.assertEqual(tensor[2].tolist(), [-8, 9, -10, 11])
        result = torch.from_dlpack(lesson.transpose(tensor[1:]))
        self.assertEqual(result.data_ptr(), tensor[1:].data_ptr())
        self.assertTrue(torch.equal(result, tensor[1:].T))
        self.assertTrue(torch.equal(torch.from_dlpack(lesson.row_sums(tensor)), tensor.sum(-1)))

    def test_bfloat16_is_recognised(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "holds bfloat16, not float32"):
            lesson.scale(torch.ones(2, dtype=torch.bfloat16), 2)


if __name__ == "__main__":
    unittest.main(verbosity=2)

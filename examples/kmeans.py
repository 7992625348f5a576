"""k-means on Fashion-MNIST in NumPy: the original of kmeans.cpp."""

import gzip
import sys

import numpy as np
from numpy.typing import NDArray


def read_idx(path: str, header: int) -> NDArray[np.uint8]:
    with gzip.open(path) as file:
        return np.frombuffer(file.read(), np.uint8, offset=header)


folder = sys.argv[1] if len(sys.argv) > 1 else "/usr/share/datasets/fashion-mnist"
x = read_idx(folder + "/train-images-idx3-ubyte.gz", 16).reshape(-1, 784) / np.float32(255)
labels = read_idx(folder + "/train-labels-idx1-ubyte.gz", 8)
x -= x.mean(0)
n, k = len(x), 10
lengths = np.vecdot(x, x)


def distances(centres: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(np.maximum(lengths[:, None] - 2 * (x @ centres.T) + np.vecdot(centres, centres), 0))


# k-means++: each new centre is likely to lie far from the others.
rng = np.random.default_rng(1)
centres = x[rng.choice(n, 1)]
for _ in range(1, k):
    gaps = distances(centres).min(1)
    centres = np.concatenate([centres, x[rng.choice(n, 1, p=gaps / gaps.sum())]])

for _ in range(30):
    members = (distances(centres).argmin(1) == np.arange(k)[:, None]).astype(np.float32)
    sizes = members.sum(1, keepdims=True)
    centres = np.where(sizes > 0, members @ x / sizes, centres)

squares = distances(centres)
clusters, radii = squares.argmin(1), np.sqrt(squares.min(1))
table = np.bincount(clusters * 10 + labels, minlength=k * 10).reshape(k, 10)
for cluster in np.argsort(-table.sum(1)):
    own = radii[clusters == cluster]
    print(f"{own.size} of mostly class {table[cluster].argmax()}, at {np.median(own)} ± {own.std()}")
purity = table.max(1).sum() / n
print("purity", purity)
sys.exit(0 if purity > 0.5 else 1)

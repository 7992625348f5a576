"""The Markdown tables in which the benchmarks' scripts report, and from which figures.py fills the manual."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import geometric_mean


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print()
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |")
    print(flush=True)


def threads_name(count: int) -> str:
    return "1 thread" if count == 1 else f"{count} threads"


class Ratios:
    """A table of speed ratios. A cell with several shows their geometric mean, and the lowest in brackets."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: str, column: str, ratios: Iterable[float]) -> None:
        self.rows[row][column].extend(ratios)

    def print(self) -> None:
        def cell(ratios: list[float]) -> str:
            lowest = f" ({min(ratios):.2f})" if len(ratios) > 1 else ""
            return f"{geometric_mean(ratios):.2f}{lowest}" if ratios else ""

        columns = list(dict.fromkeys(column for cells in self.rows.values() for column in cells))
        print_table([self.title, *columns],
                    ([row, *(cell(cells[column]) for column in columns)] for row, cells in self.rows.items()))

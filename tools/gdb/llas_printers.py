"""Shows llas's tensors, shapes and 16-bit floats in gdb. Load it with `source llas_printers.py`."""

import math
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass

import gdb

EDGE_ITEMS = 3


def entries(index_list: gdb.Value) -> tuple[int, ...] | None:
    """The entries of a Shape, Strides or Axes, or None if its rank is impossible."""
    values, rank = index_list["values_"], int(index_list["rank_"])
    if not 0 <= rank <= values.type.range()[1] + 1:
        return None
    return tuple(int(values[axis]) for axis in range(rank))


def index_list_text(index_list: gdb.Value) -> str:
    values = entries(index_list)
    return "<not initialised>" if values is None else str(values)


def float16_text(value: gdb.Value) -> str:
    return f"{struct.unpack('e', struct.pack('H', int(value['bits'])))[0]:g}"


def bfloat16_text(value: gdb.Value) -> str:
    return f"{struct.unpack('f', struct.pack('I', int(value['bits']) << 16))[0]:g}"


def element_text(element: gdb.Value) -> str:
    kind = element.type.strip_typedefs()
    if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
        return str(int(element))  # gdb would show 8-bit integers as characters
    if complex_of := re.search(r"complex<(float|double)>", kind.tag or ""):
        parts = element.address.cast(gdb.lookup_type(complex_of[1]).pointer())
        return f"{parts[0]}+{parts[1]}i".replace("+-", "-")
    return str(element)


def tensor_text(tensor: gdb.Value) -> str:
    shape, strides = entries(tensor["layout_"]["shape"]), entries(tensor["layout_"]["strides"])
    size = int(tensor["size_"])
    if shape is None or strides is None or len(shape) != len(strides) or math.prod(shape) != size:
        return "<not initialised>"
    remaining = gdb.parameter("print elements") or size
    elides = size > remaining

    def nested(axis: int, offset: int) -> str:
        nonlocal remaining
        if axis == len(shape):
            remaining -= 1
            return element_text(tensor["data_"][offset])
        items, position = [], 0
        while position < shape[axis]:
            if remaining == 0:
                items.append("...")
                break
            if elides and position == EDGE_ITEMS and shape[axis] > 2 * EDGE_ITEMS:
                items.append("...")
                position = shape[axis] - EDGE_ITEMS
            items.append(nested(axis + 1, offset + position * strides[axis]))
            position += 1
        return f"[{', '.join(items)}]"

    values = nested(0, 0) if size > 0 else "[]"
    return f"{tensor.type.strip_typedefs().tag} of shape {shape} = {values}"


TEXT_BY_TYPE = {
    r"llas::Tensor<.*>": tensor_text,
    r"llas::(IndexList|Shape|Strides|Axes)": index_list_text,
    r"llas::Float16": float16_text,
    r"llas::BFloat16": bfloat16_text,
}


@dataclass
class Printer:
    value: gdb.Value
    text_of: Callable[[gdb.Value], str]

    def to_string(self) -> str:
        return self.text_of(self.value)


def find_llas_printer(value: gdb.Value) -> Printer | None:
    name = value.type.strip_typedefs().tag or ""
    for pattern, text_of in TEXT_BY_TYPE.items():
        if re.fullmatch(pattern, name):
            return Printer(value, text_of)
    return None


gdb.pretty_printers.append(find_llas_printer)

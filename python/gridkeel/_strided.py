"""Each library's arrays as they lie in memory, for the kernels that convert nothing.

Those calls take microseconds, so this asks an array as little as it can.
"""

import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _libraries, _native
from ._libraries import Array

# In the order of ml::ElementType. NumPy gets the short ones from the package ml_dtypes.
_TYPES = (
    "float32",
    "float64",
    "float16",
    "bfloat16",
    "float8_e4m3fn",
    "float8_e5m2",
    "int32",
    "int64",
    "int8",
)


def _type_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


@functools.cache
def _type_code(dtype: object) -> int | None:
    name = _type_name(dtype)
    return _TYPES.index(name) if name in _TYPES else None


def _element_type(array: Array, name: str) -> int:
    code = _type_code(array.dtype)
    if code is None:
        raise TypeError(
            f"{name} holds {_type_name(array.dtype)}, and the dense kernels take {', '.join(_TYPES)}"
        )
    return code


class NumPy:
    kind = "NumPy array"
    array_type: type = np.ndarray

    def ordinal(self, array: Array) -> int | None:
        """Its GPU, or None for the host."""
        return None

    def stream(self, array: Array) -> int | None:
        return None

    def adopt(self, array: Any) -> Array:
        """Refuses what would be misread."""
        return array if type(array) is np.ndarray else _libraries.NumPy().adopt(array)

    def is_usable(self, array: Array) -> bool:
        """Whether a kernel can take it in place."""
        return bool(array.flags.aligned and array.dtype.isnative and min((0, *array.strides)) == 0)

    def usable_copy(self, array: Array) -> Array:
        return array.astype(array.dtype.newbyteorder("="), order="C")

    def will_write(self, array: Array) -> None:
        if not array.flags.writeable:
            raise _native.InvalidArgument("out is read-only")

    def address(self, array: Array) -> int:
        address: int = array.ctypes.data
        return address

    def strides(self, array: Array) -> Sequence[int]:
        """In elements."""
        size = array.itemsize
        return [stride // size for stride in array.strides]

    def describe(self, array: Array, ordinal: int | None, name: str) -> _native.Tensor:
        code = _element_type(array, name)
        return _native.Tensor(array, self.address(array), code, ordinal, array.shape, self.strides(array))

    def empty(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        return np.empty(shape, dtype)

    def empty_by_token(self, like: Array) -> Array:
        """As `like`, which is [batch, heads, tokens, width], and stored as [batch, tokens, heads, width]."""
        batch, heads, tokens, width = like.shape
        return self.empty(like, (batch, tokens, heads, width), like.dtype).swapaxes(1, 2)


class PyTorch(NumPy):
    kind = "PyTorch tensor"

    def __init__(self) -> None:
        self.torch = torch = sys.modules["torch"]
        self.array_type = torch.Tensor
        # The public call makes a Stream object, which takes as long as a launch.
        self._stream_of = getattr(
            torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
        )

    def ordinal(self, array: Array) -> int | None:
        if array.is_cuda:
            ordinal: int = array.get_device()
            return ordinal
        return None if array.is_cpu else _libraries.PyTorch(array).ordinal

    def stream(self, array: Array) -> int | None:
        return self._stream_of(array.get_device()) if array.is_cuda else None

    def adopt(self, array: Array) -> Array:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise ValueError(
                "a tensor requires gradients, which would be lost; use gridkeel.torch or detach it"
            )
        if array.layout is not self.torch.strided or array.is_nested:
            raise TypeError("a tensor is sparse or nested where a dense one is needed")
        return array

    def is_usable(self, array: Array) -> bool:
        return not array.is_neg() and array.data_ptr() % array.itemsize == 0

    def usable_copy(self, array: Array) -> Array:
        return array.resolve_neg().clone()

    def will_write(self, array: Array) -> None:
        self.torch.autograd.graph.increment_version(array)  # Autograd may have saved the old values.

    def strides(self, array: Array) -> Sequence[int]:
        strides: Sequence[int] = array.stride()
        return strides

    def describe(self, array: Array, ordinal: int | None, name: str) -> _native.Tensor:
        code = _element_type(array, name)
        return _native.Tensor(array, array.data_ptr(), code, ordinal, array.shape, array.stride())

    def empty(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        if not isinstance(dtype, self.torch.dtype):
            name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
            if name not in _TYPES:
                raise TypeError(f"dtype is {dtype!r}, and the dense kernels take {', '.join(_TYPES)}")
            dtype = getattr(self.torch, name)
        return like.new_empty(shape, dtype=dtype)

    def empty_by_token(self, like: Array) -> Array:
        # Not a view, which autograd would forbid the caller to change in place.
        _, heads, tokens, width = shape = like.shape
        return like.new_empty_strided(shape, (tokens * heads * width, width, heads * width, 1))


class CuPy(NumPy):
    kind = "CuPy array"

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]
        self.array_type = self.cupy.ndarray

    def ordinal(self, array: Array) -> int | None:
        ordinal: int = array.device.id
        return ordinal

    def stream(self, array: Array) -> int | None:
        with array.device:
            stream: int = self.cupy.cuda.get_current_stream().ptr
        return stream

    def adopt(self, array: Array) -> Array:
        return array

    def is_usable(self, array: Array) -> bool:
        size = array.itemsize
        return all(step >= 0 and step % size == 0 for step in (array.data.ptr, *array.strides))

    def usable_copy(self, array: Array) -> Array:
        with array.device:
            return array.copy(order="C")

    def will_write(self, array: Array) -> None:
        pass

    def address(self, array: Array) -> int:
        address: int = array.data.ptr
        return address

    def empty(self, like: Array, shape: Sequence[int], dtype: Any) -> Array:
        with like.device:
            return self.cupy.empty(shape, dtype)


@functools.cache
def _instance(library: type[NumPy]) -> NumPy:
    return library()


_by_array_type: dict[type, NumPy] = {}


def library_for(array: Any) -> NumPy:
    """The same object for all of a library's arrays."""
    if library := _by_array_type.get(type(array)):
        return library
    library = _instance(NumPy)
    for module, kind, other in (("torch", "Tensor", PyTorch), ("cupy", "ndarray", CuPy)):
        if isinstance(array, getattr(sys.modules.get(module), kind, ())):
            library = _instance(other)
    return _by_array_type.setdefault(type(array), library)

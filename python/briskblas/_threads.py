"""Has threadpoolctl list and limit the library, without importing it into a program that does not."""

from __future__ import annotations

import ctypes
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def _register(threadpoolctl: Any) -> None:
    if not hasattr(threadpoolctl, "register"):  # before 3.2. It still limits us, through NumPy's BLAS
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = "blas"
        internal_api = "briskblas"
        filename_prefixes = ("libbriskblas.",)
        check_symbols = ("brisk_set_num_threads",)

        # Until it is given a count, the library follows the other BLAS. threadpoolctl ends a limit by setting the
        # count that it read before, which must not stop that.
        is_limited = False
        followed_count = 0

        def get_num_threads(self) -> int:
            count: int = self.dynlib.brisk_get_num_threads()
            if not Controller.is_limited:
                Controller.followed_count = count
            return count

        def set_num_threads(self, num_threads: int) -> None:
            self.dynlib.brisk_set_num_threads(0)
            Controller.is_limited = not (self.dynlib.brisk_get_num_threads() <= num_threads == self.followed_count)
            if Controller.is_limited:
                self.dynlib.brisk_set_num_threads(num_threads)

        def get_version(self) -> str:
            return self._text("brisk_version")

        def set_additional_attributes(self) -> None:
            self.threading_layer = "pthreads"
            self.architecture = self._text("brisk_isa")

        def _text(self, name: str) -> str:
            text: bytes = ctypes.CFUNCTYPE(ctypes.c_char_p)((name, self.dynlib))()
            return text.decode()

    threadpoolctl.register(Controller)


class _Watcher:
    """Stands in for threadpoolctl's finder and loader, to register us as soon as the module has run."""

    is_searching = False

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "threadpoolctl" or self.is_searching:
            return None
        from importlib.util import find_spec

        self.is_searching = True
        spec: Any = find_spec(name)
        self.is_searching = False
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader)
        return spec  # type: ignore[no-any-return]


class _Loader:
    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> object:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self.loader.exec_module(module)
        _register(module)


def join_threadpoolctl() -> None:
    if "threadpoolctl" in sys.modules:
        _register(sys.modules["threadpoolctl"])
    else:
        sys.meta_path.insert(0, _Watcher())

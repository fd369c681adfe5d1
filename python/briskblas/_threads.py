"""Has threadpoolctl list and limit the library, without importing it into a program that does not."""

from __future__ import annotations

import ctypes
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class _Unlimited(int):
    """A count that was read outside any limit. threadpoolctl ends a limit by handing it back, and the library must then
    follow the other BLAS again, and not keep that number."""

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return int, (int(self),)


def _register(threadpoolctl: Any) -> None:
    if not hasattr(threadpoolctl, "register"):  # before 3.2. It still limits us, through NumPy's BLAS
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = "blas"
        internal_api = "briskblas"
        filename_prefixes = ("libbriskblas",)
        check_symbols = ("brisk_set_num_threads",)

        own_setting: int | None = None  # the library's, while threadpoolctl has replaced it

        def get_num_threads(self) -> int:
            count: int = self.dynlib.brisk_get_num_threads()
            return _Unlimited(count) if Controller.own_setting is None else count

        def set_num_threads(self, num_threads: int) -> None:
            setting = Controller.own_setting
            if not isinstance(num_threads, _Unlimited):
                replaced = self.dynlib.brisk_set_num_threads(num_threads)
                Controller.own_setting = replaced if setting is None else setting
            elif setting is not None:
                self.dynlib.brisk_set_num_threads(setting)
                Controller.own_setting = None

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

"""`briskblas enable` and `disable`: a .pth file that imports the package whenever this environment's Python starts."""

import os
import site
import sys
from importlib.metadata import distribution
from pathlib import Path

FILE_NAME = "briskblas.pth"

# An installer removes the file with the package, since the package's RECORD lists it. After any other way of removing
# the package, the line does nothing.
LINE = 'import sys; exec("try: import briskblas\\nexcept ModuleNotFoundError: pass")\n'
RECORD_ROW = f"{FILE_NAME},,"


def _replace(path: Path, text: str) -> None:
    """Never in place: an installer may have linked the file to its cache, and another Python may be starting."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _list_in_record(is_listed: bool) -> None:
    for file in distribution("briskblas").files or ():
        if file.name == "RECORD":
            rows = [row for row in file.read_text().splitlines() if row != RECORD_ROW] + [RECORD_ROW] * is_listed
            _replace(Path(file.locate()), "".join(f"{row}\n" for row in rows))


def _site_folder() -> Path:
    folder = Path(__file__).parents[1].resolve()
    if folder not in (Path(name).resolve() for name in (*site.getsitepackages(), site.getusersitepackages())):
        raise OSError(f"the package is in {folder}, where {sys.executable} reads no .pth file")
    return folder


def enable() -> str:
    folder = _site_folder()
    _list_in_record(True)
    _replace(folder / FILE_NAME, LINE)
    return (
        f"BriskBLAS is on for {sys.executable}, from its next start. Restart any notebook kernel that is running.\n"
        "Upgrading or reinstalling the package turns it off again."
    )


def disable() -> str:
    path = _site_folder() / FILE_NAME
    if path.exists():
        path.unlink()
        _list_in_record(False)
    return f"BriskBLAS is off for {sys.executable}, except in programs that import it."

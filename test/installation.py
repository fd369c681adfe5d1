"""Installs the build that is being tested, and uses it as another project would."""

import fcntl
import shlex
import shutil

import pytest
from programs import HERE, LIBRARY, installed, run

BUILD = LIBRARY.parent
SOURCE = HERE.parent


def tool(*command, **settings):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return run(*command, preload=False, **settings)


def require_openblas():
    installed("libopenblas.a")
    installed("liblapacke.a")


def committed_copy(folder):
    """The working tree, committed to a repository of its own in that folder."""
    tool("git", "init", "--quiet", "--initial-branch=main", folder)
    tool("git", f"--git-dir={folder}/.git", f"--work-tree={SOURCE}", "add", "--all")
    tool("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Copy")
    return folder


def install(prefix, build=BUILD, **variables):
    if not (build / "to-install/BriskBLASConfig.cmake").exists():
        pytest.skip("BRISK_INSTALL is off")
    with (build / "CMakeCache.txt").open() as lock:  # installing writes the prefix into the build folder
        fcntl.flock(lock, fcntl.LOCK_EX)
        tool("cmake", "--install", build, "--prefix", prefix, **variables)


class Prefix:
    def __init__(self, root, build=BUILD):
        install(root, build)
        self.root, self.lib = root, next(root.rglob("libbriskblas.so.0")).parent
        self.variables = {
            "PKG_CONFIG_PATH": self.lib / "pkgconfig",
            "CMAKE_PREFIX_PATH": root,
            "LD_LIBRARY_PATH": self.lib,
        }

    def run(self, *command, **settings):
        return tool(*command, **self.variables, **settings)

    def pkg_config(self, *arguments):
        return shlex.split(self.run("pkg-config", *arguments).stdout)


def needed(binary):
    lines = tool("readelf", "-d", binary).stdout.splitlines()
    return [line.split("[")[1].rstrip("]") for line in lines if "(NEEDED)" in line]


def defined(library):
    return {line.split()[2] for line in tool("nm", "-D", "--defined-only", library).stdout.splitlines()}

"""How many threads the library starts, where they run, and what a thread costs."""

import os
import sys

import pytest
from programs import HERE, ISAS, compile_to, installed, link_flags, require_isa, run

PROCESSORS = sorted(os.sched_getaffinity(0))
needs_two_processors = pytest.mark.skipif(len(PROCESSORS) < 2, reason="there is one processor")


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")

    def compiled(name, source, *flags):
        if not (folder / name).exists():
            compile_to(folder / name, "cc", "-D_GNU_SOURCE", HERE / source, "-Wl,--no-as-needed", *flags, "-ldl")
        return folder / name

    return compiled


@pytest.fixture
def blas(build):
    def stand_in(name, *flags):
        return build(f"lib{name}.so", "counting_blas.c", "-shared", "-fPIC", *flags)

    return stand_in


@pytest.fixture
def steps(build, tmp_path, monkeypatch):
    """Runs the caller with no limit but those given, on a machine whose cgroups are the files in tmp_path."""
    for name in list(os.environ):
        if name.endswith("_NUM_THREADS") or name.startswith(("OMP", "GOMP_", "KMP_", "MPI_", "PALS_", "SLURM_")):
            monkeypatch.delenv(name)

    def take(*names, launcher=(), linked=(), **variables):
        flags = "-rdynamic", "-pthread", *link_flags("briskblas"), *linked
        caller = build("caller" + "".join(linked), "threaded_caller.c", *flags)
        settings = {"BRISK_FALLBACK": "none", "MACHINE": tmp_path, **variables}
        result = run(*launcher, caller, *names, preload=False, timeout=30, **settings)
        return [int(line) for line in result.stdout.split()]

    return take


def write_cgroups(machine, memberships, files):
    texts = {"proc/self/cgroup": memberships, **{f"sys/fs/cgroup/{name}": text for name, text in files.items()}}
    for name, text in texts.items():
        (machine / name).parent.mkdir(parents=True, exist_ok=True)
        (machine / name).write_text(f"{text}\n")


def libomp():
    return installed("libomp.so.5")


@pytest.mark.parametrize(
    ("variables", "threads"),
    [
        ({"OPENBLAS": 3, "OMP": 4}, 3),
        ({"MKL": 1, "OMP": 4}, 1),
        ({"BLIS": 1, "OMP": 4}, 1),
        ({"BLIS": 4, "OMP": 1}, 4),
        ({"OPENBLAS": 4, "MKL": 3, "BLIS": 5}, 3),
        ({"MKL": "nonsense", "BLIS": -1, "OMP": "3,2"}, 3),
        ({"BRISK": 4, "MKL": 1}, 4),
    ],
)
def test_variables_limit_a_blas_that_tells_no_count(steps, variables, threads):
    assert steps("multiply", **{f"{name}_NUM_THREADS": value for name, value in variables.items()}) == [threads]


STAND_INS = {"openblas": "-DOPENBLAS=1", "mkl_gnu_thread": "-DMKL", "blis": "-DBLIS"}


@pytest.mark.parametrize("name", STAND_INS)
def test_the_current_count_of_a_blas_comes_before_the_variables(steps, blas, name):
    taken = f"load:{blas(name, STAND_INS[name])}", "call:set_count:1", "multiply", "call:set_count:3", "multiply"
    assert steps(*taken, "call:set_count:4", "multiply", OPENBLAS_NUM_THREADS=2, MKL_NUM_THREADS=2) == [1, 3, 4]


@pytest.mark.parametrize("name", STAND_INS)
def test_an_unloaded_blas_is_no_longer_asked(steps, blas, name):
    taken = f"load:{blas(name, STAND_INS[name])}", "call:set_count:1", "multiply", "unload", "multiply"
    assert steps(*taken, OMP_NUM_THREADS=3) == [1, 3]


@pytest.mark.parametrize("flags", [("-DOPENBLAS=1", "-DSLOW_CONSTRUCTOR"), ("-DBLIS", "-DSLOW_RELOCATION")])
def test_a_blas_that_is_being_loaded_is_neither_asked_nor_waited_for(steps, blas, flags):
    taken = f"load-slowly:{blas(''.join(flags), *flags)}", "multiply", "finish-loading", "multiply"
    assert steps(*taken, OMP_NUM_THREADS=1) == [1, 5]


def test_an_mkl_that_would_wait_for_a_constructor_is_not_asked(steps, blas):
    mkl, slow = blas("mkl_gnu_thread", "-DMKL"), blas("slow", "-DOPENBLAS=1", "-DSLOW_CONSTRUCTOR")
    assert steps(f"load:{mkl}", f"load-slowly:{slow}", "multiply", "finish-loading", MKL_NUM_THREADS=1) == [1]


def test_mkl_is_asked_among_threads_once_its_runtime_has_started(steps, blas):
    mkl = blas("mkl_intel_thread", "-DMKL")
    taken = f"load:{mkl}", f"load:{libomp()}", "thread", "multiply", "call:omp_get_max_threads:0", "multiply"
    assert steps(*taken, MKL_NUM_THREADS=2) == [2, 5]


@pytest.mark.parametrize("runtime", ["libgomp.so.1", "libomp.so.5"])
@pytest.mark.parametrize(("threading", "threads"), [(1, [5, 5]), (2, [1, 3])])
def test_only_an_openmp_build_of_openblas_follows_openmp(steps, blas, runtime, threading, threads):
    openblas = blas(f"openblas{threading}", f"-DOPENBLAS={threading}", "-fopenmp")
    limits = "call:omp_set_num_threads:1", "multiply", "call:omp_set_num_threads:3", "multiply"
    assert steps(f"load:{openblas}", f"load:{installed(runtime)}", *limits, OMP_NUM_THREADS=4) == threads


@pytest.mark.parametrize("order", [1, -1])
def test_no_thread_is_added_in_a_region_of_the_second_openmp_runtime(steps, order):
    first, second = [libomp(), installed("libgomp.so.1")][::order]
    taken = f"load:{first}", "call:omp_get_max_threads:0", f"load:{second}", "region", "multiply"
    assert steps(*taken, BRISK_NUM_THREADS=3) == [1, 3]


def test_an_unused_runtime_is_not_started(steps, tmp_path):
    """A second copy of LLVM's runtime aborts the process when it starts."""
    copy = tmp_path / "libiomp5.so"
    copy.write_bytes(libomp().read_bytes())
    assert steps(f"load:{copy}", f"load:{libomp()}", "region", "multiply", BRISK_NUM_THREADS=3) == [1, 3]


def test_a_thread_that_is_new_to_llvms_runtime_may_call_during_a_fork(steps):
    assert steps(f"load:{libomp()}", "region", "fork", BRISK_NUM_THREADS=3) == [1, 3]


def version_1(**quotas):
    groups = {"cpu/" + name.replace("_", "/").removeprefix("root"): quota for name, quota in quotas.items()}
    return {
        **{f"{group}/cpu.cfs_quota_us": quota for group, quota in groups.items()},
        **{f"{group}/cpu.cfs_period_us": 100000 for group in groups},
    }


LONG_LINES = "".join(f"{n}:name=tree{n}:/{'kubepods/' * 30}\n" for n in range(9, 18))
QUOTAS = {
    "2, in a container": ("0::/", {"cpu.max": "100000 100000"}, 1),
    "2, a parent's": ("0::/a/b", {"a/cpu.max": "125000 50000", "a/b/cpu.max": "max 100000"}, 3),
    "2, none": ("0::/a", {"a/cpu.max": "max 100000", "b/cpu.max": "100000 100000"}, 5),
    "1, in a container": ("3:cpu,cpuacct:/docker/c0ffee\n0::/", version_1(root=100000), 1),
    "1, nested": ("4:cpuset:/\n2:cpuacct:/\n1:cpu:/a/b\n0::/", version_1(root=-1, a=-1, a_b=100000), 1),
    "1, a parent's": (LONG_LINES + "1:cpuacct,cpu:/a/b", version_1(root=-1, a=200000, a_b=400000), 2),
    "1, nested in a container": ("1:cpu:/docker/c0ffee/a", version_1(root=400000, a=300000), 3),
    "garbled": ("nonsense\n::\n0::/", {"cpu.max": "100000 0"}, 5),
}


@pytest.mark.parametrize("case", QUOTAS)
def test_a_quota_caps_the_count_of_openblas(steps, blas, tmp_path, case):
    memberships, files, threads = QUOTAS[case]
    write_cgroups(tmp_path, memberships, files)
    assert steps(f"load:{blas('openblas', '-DOPENBLAS=1')}", "multiply") == [threads]


@pytest.mark.parametrize(("name", "threads"), [("OMP", 1), ("OPENBLAS", 1), ("BRISK", 3)])
def test_a_quota_caps_every_variable_but_ours(steps, tmp_path, name, threads):
    write_cgroups(tmp_path, "0::/", {"cpu.max": "100000 100000"})
    assert steps("multiply", **{f"{name}_NUM_THREADS": 3}) == [threads]


@pytest.mark.parametrize(
    ("variables", "threads"),
    [
        ({}, 8),
        ({"SLURM_STEP_TASKS_PER_NODE": 12}, 1),
        ({"SLURM_STEP_TASKS_PER_NODE": 100}, 1),
        ({"SLURM_STEP_TASKS_PER_NODE": "4(x3),3,6(x2)", "SLURM_NODEID": 2}, 3),
        ({"SLURM_STEP_TASKS_PER_NODE": "4(x3),3,6(x2)", "SLURM_NODEID": 3}, 4),
        ({"SLURM_STEP_TASKS_PER_NODE": "4(x3),3,6(x2)", "SLURM_NODEID": 5}, 2),
        ({"SLURM_STEP_TASKS_PER_NODE": "(x-1),,", "SLURM_NODEID": 9}, 8),
        ({"SLURM_STEP_TASKS_PER_NODE": "1(x2)", "OMPI_COMM_WORLD_LOCAL_SIZE": 6}, 2),
        ({"PALS_LOCAL_SIZE": 5}, 2),
        ({"MPI_LOCALNRANKS": 3}, 4),
        ({"PALS_LOCAL_SIZE": 12, "BRISK_NUM_THREADS": 3}, 3),
    ],
)
def test_a_rank_has_its_share_of_the_cpuset(steps, tmp_path, variables, threads):
    files = {"cpuset.cpus.effective": "0-63", "job/cpuset.cpus.effective": "0-3,8,10-16", "job/task/cgroup.type": ""}
    write_cgroups(tmp_path, "0::/job/task", files)
    assert steps("multiply", OMP_NUM_THREADS=8, **variables) == [threads]


def test_ranks_share_a_cpuset_of_version_1_or_else_the_machine(steps, blas, tmp_path):
    taken = f"load:{blas('openblas', '-DOPENBLAS=1')}", "multiply"
    assert steps(*taken, PALS_LOCAL_SIZE=16) == [4]
    write_cgroups(tmp_path, "2:cpuset:/job\n1:cpu:/", {"cpuset/job/cpuset.effective_cpus": "0-31"})
    assert steps(*taken, PALS_LOCAL_SIZE=16) == [2]


def taskset(count):
    return "taskset", "--cpu-list", ",".join(map(str, PROCESSORS[:count]))


@needs_two_processors
@pytest.mark.parametrize("pinning", [("thread", "pin"), ("pin",), ("pin", "thread")], ids=" ".join)
def test_a_pinned_caller_confines_neither_the_workers_nor_the_limit(steps, pinning):
    assert steps(*pinning, "multiply", "masks", launcher=taskset(2)) == [2, 2]


@needs_two_processors
def test_the_main_thread_that_libgomp_has_pinned_confines_no_worker(steps):
    places = ",".join(f"{{{processor}}}" for processor in PROCESSORS[:2])
    assert steps("multiply", "masks", launcher=taskset(2), linked=["-lgomp"], OMP_PLACES=places) == [2, 2]


def test_a_process_under_taskset_stays_confined(steps):
    assert steps("multiply", launcher=taskset(1)) == [1]
    assert steps("thread", "multiply", "masks", launcher=taskset(1), BRISK_NUM_THREADS=3) == [3, 1, 1]


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("product", ["d:NN", "z:NT"])
def test_a_thread_that_makes_a_modest_product_costs_under_half_a_megabyte(steps, isa, product):
    """It can fail only where the system grants huge pages."""
    require_isa(isa)
    assert steps(f"crowd:{product}", BRISK_ISA=isa, BRISK_NUM_THREADS=1)[0] < 500_000


def test_a_limit_that_is_set_by_a_call_replaces_the_variables_until_it_is_0():
    code = "import ctypes; c = ctypes.CDLL(None)\n"
    code += "for n in (1, 7, 999, 0, 5, -1): print(c.brisk_set_num_threads(n), c.brisk_get_num_threads())"
    assert run(sys.executable, "-c", code, BRISK_NUM_THREADS=3).stdout == "0 1\n1 7\n7 256\n256 3\n0 5\n5 3\n"

"""The briskblas command."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from programs import COMMAND, HERE, LIBRARY, blas_path, compile_to, installed, link_flags, routes, run

# Lets a Python program call the preloaded library, with every argument by address.
PRELUDE = """
import ctypes
def call(name, *values):
    kinds = {int: ctypes.c_int, float: ctypes.c_double, bytes: ctypes.c_char}
    getattr(ctypes.CDLL(None), name)(*[ctypes.byref(kinds[type(x)](x)) if type(x) in kinds else x for x in values])
zeros = (ctypes.c_double * 40000)()
def gemm(m, n, k):
    call("dgemm_", b"N", b"N", m, n, k, 0.0, zeros, m, zeros, k, 1.0, zeros, m)
"""


def command(*arguments, program=COMMAND, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith("BRISK_")}
    env.update({name: str(value) for name, value in variables.items()})
    return subprocess.run([program, *arguments], env=env, capture_output=True, text=True, timeout=120, check=False)


def report_of(action, code, **variables):
    result = command(action, "--json", "--", sys.executable, "-c", PRELUDE + code, **variables)
    return result.returncode, json.loads(result.stderr)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    output = tmp_path_factory.mktemp("client") / "client"
    return compile_to(output, "cc", "-DPROGRAM", HERE / "client.c", *link_flags("openblas"))


def test_help_and_version():
    assert re.fullmatch(r"briskblas \d+\.\d+\.\d+\n", command("--version").stdout)
    text = command("profile", "--help").stdout
    manual = (HERE.parent / "tools/briskblas.1").read_text().replace("\\-", "-")
    for word in [
        "compare",
        "run",
        "profile",
        "verify",
        "tune",
        "info",
        "enable",
        "disable",
        *re.findall(r"--\w+", text),
    ]:
        assert word in text
        assert word in manual


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("", 125),
        ("fly", 125),
        ("--json", 125),
        ("run", 125),
        ("run --json -- true", 125),
        ("profile --colour -- true", 125),
        ("profile --output", 125),
        ("profile --output /nowhere/report -- true", 125),
        ("tune --threads 0", 125),
        ("tune --seconds soon", 125),
        ("info now", 125),
        ("compare", 125),
        ("compare --runs 1 -- true", 125),
        ("enable", 125),
        ("profile --js -- true", 125),
        ("profile --output %q -- true", 125),
        ("run -- no-such-program", 127),
        ("verify -- no-such-program", 127),
        ("profile -- /dev/null", 126),
    ],
)
def test_a_mistake_gets_one_line(arguments, status):
    result = command(*arguments.split())
    assert result.returncode == status
    assert re.fullmatch(r"briskblas: .*\n", result.stderr)


@pytest.mark.parametrize("action", ["run", "profile", "verify"])
def test_arguments_and_exit_status_pass_through(action, tmp_path):
    result = command(action, "--", "sh", "-c", 'printf "%s|" "$@"; exit 7', "sh", "a b", "--json", "", TMPDIR=tmp_path)
    assert (result.returncode, result.stdout) == (7, "a b|--json||")
    assert command(action, "sh", "-c", "kill -SEGV $$", TMPDIR=tmp_path).returncode == -signal.SIGSEGV
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("action", ["run", "profile"])
def test_a_signal_reaches_the_program(action):
    code = "import signal, os, time; signal.signal(signal.SIGXCPU, lambda *_: os._exit(9))\n"
    code += "print(flush=True); time.sleep(60)"
    with subprocess.Popen([COMMAND, action, sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGXCPU)
        assert process.wait() == 9


def test_run_preloads_beside_other_preloads_and_from_a_folder_with_a_space(client, tmp_path):
    folder = tmp_path / "a b"
    folder.mkdir()
    for file in (COMMAND, LIBRARY):
        shutil.copy(file, folder)
    result = command("run", client, "5", program=folder / COMMAND.name, BRISK_VERBOSE=1)
    assert routes(result) == ["direct"] * 2
    assert command("run", "printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6").stdout == f"{LIBRARY}:libm.so.6\n"


def test_profile_counts_threads_and_child_processes(client):
    code = f"""
import os, subprocess, threading
threads = [threading.Thread(target=lambda: [gemm(2, 3, 4) for _ in range(100)]) for _ in range(4)]
[t.start() for t in threads], [t.join() for t in threads]
if os.fork() == 0:
    gemm(2, 3, 4), os.kill(os.getpid(), 9)
os.wait(), subprocess.run(["{client}", "6", "6"], check=True)
"""
    status, report = report_of("profile", code)
    shapes = {(row["routine"], row["shape"], row["route"]): row["calls"] for row in report["shapes"]}
    assert shapes == {
        ("dgemm_", "col NN m=2 n=3 k=4 count=1", "trivial"): 401,
        ("dgemm_", "col NN m=6 n=6 k=6 count=1", "direct"): 2,
        ("cblas_dgemm", "col NN m=6 n=6 k=6 count=1", "direct"): 2,
    }
    assert (status, report["calls"]) == (0, 405)
    assert report["share"] == pytest.approx(
        sum(row["seconds"] for row in report["routines"]) / report["run_seconds"], abs=1e-5
    )


def test_profile_keeps_counting_when_its_table_is_full():
    _, report = report_of("profile", "for i in range(27000): gemm(1 + i % 30, 1 + i // 30 % 30, 1 + i // 900)")
    assert report["calls"] == 27000
    assert len(report["shapes"]) < 17000
    assert any(row["shape"] == "(other shapes)" for row in report["shapes"])


def test_profile_writes_a_table(client, tmp_path):
    assert command("profile", "--output", tmp_path / "report%%%p", "--", client, "5").stderr == ""
    assert re.search(r"\n +1 .*% .* direct +cblas_dgemm col NN m=5", next(tmp_path.glob("report%[1-9]*")).read_text())


def test_profile_says_that_other_routines_are_unseen(client):
    assert "does not have are unseen" in command("profile", client, "5").stderr.splitlines()[1]


def test_profile_says_why_no_call_arrived():
    assert "linked statically or is setuid" in command("profile", "true").stderr
    assert "may not use these routines" in json.loads(command("verify", "--json", "true").stderr)["reason"]
    assert "ended by a signal" in command("profile", "sh", "-c", "kill -KILL $$").stderr


def test_profile_gives_the_times_that_verbose_prints():
    code = PRELUDE + "gemm(2, 3, 4), gemm(2, 3, 4)"
    *lines, report = command("profile", "--json", sys.executable, "-c", code, BRISK_VERBOSE=1).stderr.split("\n", 2)
    printed = sum(float(re.search(r"time=(.*)us", line)[1]) for line in lines)
    assert json.loads(report)["seconds"] == pytest.approx(1e-6 * printed, abs=2e-9)


def test_profile_turns_ticks_into_a_part_of_the_run():
    code = """
big = [(ctypes.c_double * 250000)() for _ in range(2)]
for _ in range(40): call("dgemm_", b"N", b"N", 500, 500, 500, 1.0, big[0], 500, big[0], 500, 0.0, big[1], 500)
"""
    _, report = report_of("profile", code, BRISK_FALLBACK="none", BRISK_NUM_THREADS=1)
    assert 0 < report["counting_seconds"] < report["seconds"] < report["run_seconds"]


def test_profile_tells_tensors_apart_by_their_extents():
    code = """
ints, transpose = ctypes.c_int * 2, ctypes.CDLL(None).dTensorTranspose
for sizes in ((2, 3), (3, 2), (2, 3), (1, 1), (0, 2)):
    one, out = ctypes.c_double(1), (ctypes.c_double * 6)()
    transpose(ints(1, 0), 2, one, zeros, ints(*sizes), None, one, out, None, 1, 0)
"""
    counts = {row["shape"]: row["calls"] for row in report_of("profile", code)[1]["shapes"]}
    assert counts == {"output=3x2": 2, "output=2x3": 1, "output=1": 1, "output=0": 1}


def test_profile_has_a_line_for_each_convolution_that_verbose_tells_apart(tmp_path):
    result = command(
        "profile", "--json", "--output", tmp_path / "out", COMMAND.with_name("vgg16"), "32", BRISK_VERBOSE=1
    )
    printed = Counter(re.findall(r"conv2d_execute (algorithm=.*) route=plan", result.stderr))
    shapes = json.loads((tmp_path / "out").read_text())["shapes"]
    assert len(printed) > 5
    assert {row["shape"]: row["calls"] for row in shapes if "conv2d" in row["routine"]} == printed


def test_profile_counts_a_forwarded_lapack_call_once():
    code = f"""
ctypes.CDLL("{installed("lapack/liblapack.so.3")}", ctypes.RTLD_GLOBAL)
a = (ctypes.c_double * 1600)(*[1e305 * (i % 41 == 0) for i in range(1600)])  # near overflow
call("dgetrf_", 40, 40, a, 40, (ctypes.c_int * 40)(), 0)
"""
    variables = {"LD_LIBRARY_PATH": blas_path("reference").parent, "BRISK_VERBOSE": 1}
    lines, report = command("profile", "--json", sys.executable, "-c", PRELUDE + code, **variables).stderr.split("{", 1)
    assert "dgemm_" in lines
    assert [(row["routine"], row["calls"]) for row in json.loads("{" + report)["routines"]] == [("dgetrf_", 1)]


def test_a_report_is_json_whatever_bytes_the_program_leaves():
    code = r"""
import os
call("dgemv_", b'"', 1, 1, 1.0, 3.0, 1, 5.0, 1, 0.0, zeros, 1), gemm(2, 3, 4)
with open(os.environ["BRISK_PRIVATE_TALLY"], "r+b") as table:
    table.seek(table.read().index(b"m=2 n=3"))
    table.write(b'"\\\n\xff')
"""
    result = command("profile", "--json", sys.executable, "-c", PRELUDE + code, BRISK_FALLBACK="none")
    report = json.loads(result.stderr[result.stderr.index("{") :])
    assert report["calls"] == 2
    assert 'col NN "\\\n\xffn=3 k=4 count=1' in [row["shape"] for row in report["shapes"]]


def test_verify_reports_each_routine_that_differs(tmp_path):
    wrong = compile_to(tmp_path / "wrong.so", "cc", "-shared", "-fPIC", HERE / "wrong_blas.c")
    code = """
out = (ctypes.c_double * 1)(6)
call("dtrsm_", b"L", b"L", b"N", b"N", 1, 1, 1.0, 3.0, 1, out, 1)
assert out[0] == 2
call("dgemm_", b"N", b"N", 1, 1, 1, 1.0, 3.0, 1, 5.0, 1, 0.0, out, 1)
call("dgemv_", b"N", 1, 1, 1.0, 3.0, 1, 5.0, 1, 0.0, out, 1)
call("dsyrk_", b"L", b"N", 1, 1, 1.0, 3.0, 1, 0.0, out, 1)
call("domatcopy_", b"C", b"T", 1, 1, 1.0, 3.0, 1, (ctypes.c_double * 64)(), 1)
assert out[0] == 9
"""
    status, report = report_of("verify", code, BRISK_FALLBACK=wrong)
    ours = {row["routine"]: row["ours"] for row in report["differences"]}
    assert (status, ours) == (123, {"dtrsm_": "2", "dgemm_": "15", "dgemv_": "15", "dsyrk_": "9", "domatcopy_": "3"})
    code = 'call("dtrsm_", b"L", b"L", b"N", b"N", 1, 1, 1.0, -3.0, 1, (ctypes.c_double * 1)(6), 1)'
    assert report_of("verify", code, BRISK_FALLBACK=wrong)[1]["differences"][0]["fallback"] == "nan"


def test_verify_allows_rounding_and_raises_no_flag():
    pytest.importorskip("numpy")
    code = """
import numpy as np
np.seterr(all="raise")
random = np.random.default_rng(1)
for dtype in "fdFD":
    for n in (3, 20, 150):
        a = random.normal(size=(n, n)).astype(dtype)
        np.linalg.inv(a) @ a, a @ a.T, a[::2, :] @ a[:, 0], np.linalg.qr(a)
    np.ones((5, 5), "d") @ np.full((5, 5), np.inf)
for side in (b"L", b"R"):
    for uplo in (b"L", b"U"):
        a, b = random.normal(size=(60, 60)), random.normal(size=(60, 60))
        call("dtrsm_", side, uplo, b"N", b"N", 60, 60, 1.0, a.ctypes, 60, b.ctypes, 60)
        # OpenBLAS lets an infinity meet the missing triangle.
        for routine, trans in (("dtrmm_", b"N"), ("dtrmm_", b"T"), ("dtrsm_", b"N"), ("dtrsm_", b"T")):
            a, b = np.ones((9, 9)) + np.eye(9), np.ones((9, 9))
            b[4, 4] = np.inf
            call(routine, side, uplo, trans, b"N", 9, 9, 1.0, a.ctypes, 9, b.ctypes, 9)
"""
    status, report = report_of("verify", code)
    assert (status, report["differing"]) == (0, 0)
    assert report["checked"] > 40


def test_verify_says_when_it_has_nothing_to_compare_with(client):
    result = command("verify", client, "5", BRISK_FALLBACK="none")
    assert (result.returncode, "0 of 2 calls were compared" in result.stderr) == (122, True)


def test_verify_sets_off_no_trap(tmp_path):
    (tmp_path / "traps.c").write_text("""
#include <fenv.h>
void cblas_dgemv(int, int, int, int, double, double *, int, double *, int, double, double *, int);
int main(void) {
    double a = 1e-300, x = 1, y, tiny = 1e-300;
    const int can_trap = feenableexcept(FE_UNDERFLOW) != -1;
    cblas_dgemv(102, 111, 1, 1, 1, &a, 1, &x, 1, 0, &y, 1);
    return y != tiny || (can_trap && fegetexcept() != FE_UNDERFLOW);
}
""")
    traps = compile_to(tmp_path / "traps", "cc", "-D_GNU_SOURCE", "traps.c", *link_flags("openblas"), "-lm")
    assert command("verify", traps).returncode == 0


def test_tune_saves_wisdom_that_decides_the_route(client, tmp_path):
    blas_path("openblas")
    wisdom = tmp_path / "wisdom"
    settings = {"BRISK_WISDOM": wisdom, "BRISK_NUM_THREADS": 3}
    assert "has not run" in command("info", **settings).stdout
    result = command("tune", "--threads", "3", "--seconds", "0.1", BRISK_WISDOM=wisdom)
    assert (result.returncode, result.stderr.splitlines()[-1][-4:]) == (0, "100%")
    assert len(re.findall(r"^1 gemm .* threads=3 ", wisdom.read_text(), re.MULTILINE)) == 8
    assert "the routes are tuned" in command("info", **settings).stdout
    # 200 cubed is in the second class of size, and 300 cubed in the third.
    for wins, expected in ((2, ["packed", "fallback"]), (4, ["fallback", "packed"])):
        wisdom.write_text(re.sub(r"known=\d+ wins=\d+", f"known=6 wins={wins}", wisdom.read_text()))
        assert routes(run(client, "200", "300", BRISK_VERBOSE=1, **settings))[::2] == expected


def test_tune_decides_the_routes_of_the_other_routines(tmp_path):
    blas_path("openblas")
    wisdom = tmp_path / "wisdom"
    settings = {"BRISK_WISDOM": wisdom, "BRISK_NUM_THREADS": 1}
    table = command("tune", "--seconds", "0.1", **settings).stdout
    tuned = ["gemv", "ger", "symv", "syr", "syr2", "trmv", "trsv", "syrk", "syr2k", "trmm", "trsm"]
    tuned += ["getrf", "potrf", "getrs", "getri", "gecon", "geqrf", "sytrd", "gebrd"]
    records = re.findall(r"^1 blas .* routine=(\w+) .* known=(\d+)", wisdom.read_text(), re.MULTILINE)
    assert sorted(name for name, known in records if int(known) & 1) == sorted(4 * tuned)
    assert re.search(r"^zher2k +(ours|fallback) ", table, re.MULTILINE)
    (tmp_path / "calls.c").write_text(
        """#include <cblas.h>
        static double a[600 * 600], x[600], y[600];
        static int pivots[600], info;
        void dgetrf_(int *, int *, double *, int *, int *, int *);
        int main(void) {
            for (int n = 300; n <= 600; n += 300) {
                cblas_dsyr(CblasColMajor, CblasUpper, n, 1, x, 1, a, n);
                cblas_dgemv(CblasColMajor, CblasTrans, n, n, 1, a, n, x, 1, 0, y, 1);
                dgetrf_(&n, &n, a, &n, pivots, &info);
            }
        }"""
    )
    calls = compile_to(tmp_path / "calls", "cc", "calls.c", *link_flags("openblas"))
    # Order 300 is in the second class of size, and order 600 in the third.
    for wins, expected in ((2, ["blocked", "fallback"]), (4, ["fallback", "blocked"])):
        wisdom.write_text(re.sub(r"known=\d+ wins=\d+", f"known=6 wins={wins}", wisdom.read_text()))
        assert routes(run(calls, BRISK_VERBOSE=1, **settings)) == [route for route in expected for _ in range(3)]


def test_an_interrupted_tune_keeps_its_verdicts_and_the_earlier_ones(tmp_path):
    blas_path("openblas")
    wisdom = tmp_path / "wisdom"
    settings = {"BRISK_WISDOM": str(wisdom), "BRISK_NUM_THREADS": "1"}

    def interrupt_tune(is_saved):
        deadline = time.monotonic() + 100
        with subprocess.Popen([COMMAND, "tune"], env=settings, stderr=subprocess.DEVNULL) as process:
            while time.monotonic() < deadline and not (wisdom.exists() and is_saved(wisdom.read_text())):
                time.sleep(0.02)
            process.kill()
        assert process.returncode == -signal.SIGKILL

    def verdicts(key):
        record = re.search(rf"{key} .* known=(\d+) wins=(\d+)", wisdom.read_text())
        return [int(bits) for bits in record.groups()]

    first, later = "type=s route=skinny", "type=z route=packed"
    interrupt_tune(lambda text: "known=" in text)
    assert verdicts(first)[0] & 1
    assert "has not finished" in command("info", **settings).stdout
    record = re.search(rf"^.* {first} .* : ", wisdom.read_text(), re.MULTILINE)[0]
    wisdom.write_text(record.replace(first, later) + "known=16 wins=16 effort=1\n")
    interrupt_tune(lambda text: first in text)
    assert verdicts(first)[0] & 1
    assert verdicts(later) == [16, 16]
    # So brief a run has no time for the largest class, which keeps its verdict.
    command("tune", "--seconds", "0.01", **settings)
    known, wins = verdicts(later)
    assert (known & 17, wins & 16) == (17, 16)


@pytest.mark.parametrize("action", ["profile", "verify"])
def test_the_old_report_stays_until_the_new_one_is_whole(tmp_path, action):
    report = tmp_path / "report"
    report.write_text("old")
    assert command(action, "--output", report, "--", "no-such-program").returncode == 127
    assert command(action, "--output", report, "--", "sh", "-c", "kill -KILL $PPID").returncode == -signal.SIGKILL
    seen = command(action, "--json", "--output", report, "--", "sh", "-c", 'ls -A "$0"; cat "$0"/*', tmp_path)
    assert seen.stdout == "report\nold"
    assert "reason" in json.loads(report.read_text())
    assert list(tmp_path.iterdir()) == [report]


def test_the_old_report_stays_if_the_loader_fails(tmp_path):
    report, source = tmp_path / "report", tmp_path / "main.c"
    report.write_text("old")
    source.write_text("int main(void) { return 0; }")
    library = compile_to(tmp_path / "libgone.so", "cc", "-shared", source)
    program = compile_to(tmp_path / "main", "cc", source, "-Wl,--no-as-needed", library)
    library.unlink()
    result = command("profile", "--output", report, "--", program)
    assert (result.returncode, report.read_text()) == (127, "old")
    assert "did not start" in result.stderr


@pytest.mark.parametrize(("mode", "kept"), [("a", "old"), ("r+", "")])
def test_a_descriptor_is_written_only_after_a_run(tmp_path, mode, kept):
    report = tmp_path / "report"
    report.write_text("old")
    with report.open(mode) as file:
        arguments = [COMMAND, "profile", "--json", "--output", f"/dev/fd/{file.fileno()}", "--"]
        subprocess.run([*arguments, "no-such-program"], pass_fds=[file.fileno()], check=False)
        assert report.read_text() == "old"
        subprocess.run([*arguments, "true"], pass_fds=[file.fileno()], check=True)
    assert report.read_text().startswith(kept + "{")


def test_a_report_on_standard_output_follows_the_programs_output(tmp_path):
    arguments = ["profile", "--json", "--output", "/dev/stdout", "--", "echo", "first"]
    with (tmp_path / "log").open("w") as log:
        subprocess.run([COMMAND, *arguments], stdout=log, check=True)
    for text in ((tmp_path / "log").read_text(), command(*arguments).stdout):
        assert text.startswith("first\n{")


def test_tune_fails_at_once_if_it_cannot_save():
    blas_path("openblas")
    result = command("tune", BRISK_WISDOM="/proc/nowhere/wisdom")
    assert result.returncode == 125
    assert re.fullmatch(r"briskblas: .*nowhere.*\n", result.stderr)


def test_info_shows_the_settings_in_use():
    text = command("info", BRISK_ISA="portable", BRISK_NUM_THREADS=5, BRISK_FALLBACK="none", BRISK_WISDOM="/a/b").stdout
    for pattern in ("processor +\\S", "kernels +portable", "threads +5", "fallback +none", "wisdom +/a/b"):
        assert re.search(f"^{pattern}", text, re.MULTILINE)


def test_info_says_what_is_wrong_with_the_wisdom(tmp_path):
    (tmp_path / "wisdom").write_text("junk\n")
    assert "line 1 is not a record" in run(COMMAND, "info", preload=False, BRISK_WISDOM=tmp_path / "wisdom").stdout

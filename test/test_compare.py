"""briskblas compare. Its verdicts are tried on a program that sleeps for as long as it is told."""

import os
import pty
import re
import signal
import subprocess
import time

import pytest
from programs import COMMAND, HAS_AVX2, HERE, LIBRARY, blas_path, compile_to, link_flags

HAS_AVX512 = "avx512vl" in open("/proc/cpuinfo").read().split()  # noqa: SIM115
SIDE = 'if [ "${BRISK_DISABLE-}" ]; then side=without; else side=with; fi; '


def client_of(blas, folder):
    return compile_to(folder / "client", "cc", "-DPROGRAM", HERE / "client.c", *link_flags(blas))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return client_of("openblas", tmp_path_factory.mktemp("client"))


def start(client, script, runs=2, variables=None, **streams):
    """Compares a shell script that begins by calling BLAS. $side says which kind of run it is in."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("BRISK_", "OPENBLAS_"))}
    command = [COMMAND, "compare", f"--runs={runs}", "--", "sh", "-c", f'"$0" 5; {SIDE}{script}', client]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.Popen(command, env={**env, **(variables or {})}, text=True, **streams)


def compare(*arguments, text=None, **settings):
    with start(*arguments, **settings) as process:
        output, errors = process.communicate(text, timeout=120)
    return process.returncode, output, errors


def test_the_sides_take_turns_and_only_one_is_preloaded(client, tmp_path):
    script = f'echo noise; echo noise >&2; echo "$side ${{LD_PRELOAD-}}" >>{tmp_path}/log'
    status, output, errors = compare(client, script, runs=3)
    without, ours = "without ", f"with {LIBRARY}"
    assert (tmp_path / "log").read_text().splitlines() == [ours, without, ours, ours, without, without, ours]
    assert (status, "noise\n" in output + errors) == (0, False)
    assert re.findall(r"pair (\d) of 3", errors) == ["1", "2", "3"]


@pytest.mark.parametrize(("slow", "verdict"), [("without", "is faster"), ("with", "is slower")])
def test_a_clear_difference_is_called_one(client, slow, verdict):
    _, output, _ = compare(client, f"if [ $side = {slow} ]; then sleep 0.5; else sleep 0.02; fi", runs=4)
    ratio, low, high = map(float, re.match(r"speed-up +(\S+), and from (\S+) to (\S+) ", output).groups())
    assert low <= ratio <= high
    assert (ratio > 1) == (slow == "without")
    assert verdict in output


def test_a_difference_that_changes_its_sign_is_noise(client, tmp_path):
    script = f"if rm {tmp_path}/mark; then sleep 0.3; else touch {tmp_path}/mark; fi"
    assert "within the noise" in compare(client, script, runs=4)[1]


def test_a_program_without_calls_is_not_timed():
    status, output, errors = compare("true", "")
    assert (status, output) == (122, "")
    assert "no call of sh reached BriskBLAS" in errors and "pair" not in errors


@pytest.mark.parametrize(
    ("sides", "words"),
    [
        ("with", ["failed with BriskBLAS", "It succeeds without"]),
        ("without", ["failed without BriskBLAS"]),
        ("with*", ["failed with BriskBLAS", "fails without BriskBLAS too"]),
    ],
)
def test_a_failed_run_ends_it_with_the_programs_words_and_status(client, sides, words):
    status, output, errors = compare(client, f"case $side in {sides}) seq 9999 >&2; exit 7; esac")
    assert (status, output) == (7, "")
    assert all(text in errors for text in [*words, "\n9998\n9999\n", "exit status was 7"])
    assert len(errors) < 3000


def test_it_says_when_every_call_was_forwarded(client):
    assert "Every call was forwarded" in compare(client, "", variables={"BRISK_DISABLE": "1"})[1]


def test_a_relinked_programs_rival_is_the_fallback(tmp_path):
    assert "OpenBLAS" in compare(client_of("briskblas", tmp_path), "")[1]


def test_a_crash_is_named(client):
    status, _, errors = compare(client, "kill -SEGV $$")
    assert (status, "Segmentation fault" in errors) == (-signal.SIGSEGV, True)


@pytest.mark.parametrize("source", ["file", "pipe"])
def test_every_run_reads_the_same_input(client, tmp_path, source):
    text = "line\n" * 100_000
    (tmp_path / "input").write_text(text)
    with (tmp_path / "input").open() as file:
        settings = {"stdin": file} if source == "file" else {"stdin": subprocess.PIPE, "text": text}
        assert compare(client, f"cat >>{tmp_path}/read", **settings)[0] == 0
    assert (tmp_path / "read").read_text() == 5 * text


def test_a_pipe_that_stays_open_does_not_hold_it_up(client):
    with start(client, "", stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 0


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_reports_the_pairs_so_far_even_if_the_program_ignores_it(client, tmp_path, sent):
    log = tmp_path / "log"
    log.touch()
    with start(client, f"trap '' TERM; echo >>{log}; sleep 0.05", runs=9999) as process:
        while log.stat().st_size < 6 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(sent)
        output, _ = process.communicate(timeout=60)
    assert (process.returncode, output[:8]) == (-sent, "speed-up")


def test_a_terminal_gets_one_line_of_progress(client):
    try:
        ours, theirs = pty.openpty()
    except OSError:
        pytest.skip("there are no pseudo-terminals")
    compare(client, "", stderr=theirs)
    shown = os.read(ours, 9999)
    assert b"pair 2 of 2" in shown and b"\n" not in shown and shown.endswith(b"\r\033[K")


@pytest.mark.skipif(not HAS_AVX2, reason="the kernels named are for AVX2 and AVX-512")
@pytest.mark.parametrize("kernels", ["Nehalem", "Haswell", "SkylakeX"][: 2 + HAS_AVX512])
def test_the_rivals_kernels_are_named_and_judged(client, kernels):
    variables = {"OPENBLAS_CORETYPE": kernels, "BRISK_FALLBACK": str(blas_path("reference"))}
    _, output, _ = compare(client, "", variables=variables)
    assert re.findall(r"^rival +(.*)", output, re.MULTILINE) == [str(blas_path("openblas").resolve())]
    assert re.search(rf"OpenBLAS \d\S+ on its {kernels} kernels", output)
    assert ("not the best" in output) == (kernels != ("SkylakeX" if HAS_AVX512 else "Haswell"))


def test_the_reference_blas_is_called_unoptimised(tmp_path):
    assert "not an optimised BLAS" in compare(client_of("reference", tmp_path), "")[1]

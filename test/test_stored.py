"""Files as released versions wrote them, which every later one must open. Those in stored/ never change."""

import re

import pytest
from programs import HERE, compile_to, link_flags, routes, run

STORED = HERE / "stored"
AS_STORED = {"BRISK_ISA": "portable", "BRISK_NUM_THREADS": 1}


@pytest.fixture(scope="module")
def plans(tmp_path_factory):
    flags = [f"-I{HERE.parent / 'include'}", *link_flags("briskblas"), *link_flags("openblas")]
    return compile_to(tmp_path_factory.mktemp("stored") / "plans", "cc", STORED / "plans.c", *flags)


def wisdom_for(cpu, path):
    path.write_text(re.sub(r"cpu=\w+", f"cpu={cpu}", (STORED / "wisdom-1").read_text()))
    return path


def test_every_record_of_version_1_takes_effect(plans, tmp_path):
    run(plans, tmp_path / "own", BRISK_WISDOM=tmp_path / "none", **AS_STORED)
    cpu = re.search(r"cpu=(\w+)", (tmp_path / "own").read_text())[1]
    result = run(plans, BRISK_WISDOM=wisdom_for(cpu, tmp_path / "wisdom"), BRISK_VERBOSE=1, **AS_STORED)
    assert result.stdout.startswith("stranspose")  # and not with a message about skipped records
    assert routes(result) == ["packed", "fallback", "skinny"]
    single, accumulating, winograd, direct = re.findall(r".*from wisdom.*", result.stdout)
    assert single.endswith("stream=1 panels=0 prefetch=1 along_output=0 read=256 write=128 sweep=8192 order=1 tasks=3")
    assert re.search("beta != 0.* along_output=1 read=128 write=512 sweep=536870912 order=2 tasks=4", accumulating)
    assert "winograd-2x2, from wisdom: 7 jobs" in winograd
    assert "1x5x30 pixels and 8 filters, vectors along the pixels" in direct


def test_saving_keeps_another_machines_records_of_version_1(plans, tmp_path):
    wisdom = wisdom_for("fffffff", tmp_path / "wisdom")
    before = set(wisdom.read_text().splitlines())
    assert "another processor" in run(plans, wisdom, BRISK_WISDOM=wisdom, **AS_STORED).stdout
    assert before < set(wisdom.read_text().splitlines())

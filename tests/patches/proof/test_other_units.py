"""A header's changed directive is safe only if it is so in each unit, whichever fails first."""

import json

import pytest

HEADER = "#include <vector>\ninline void order(std::vector<int> &v) { std::iota(v.begin(), v.end(), 0); }\n"


@pytest.mark.parametrize("recorded", [["a.cpp"], ["a.cpp b.cpp"], ["a.cpp", "b.cpp"], ["b.cpp", "a.cpp"]])
@pytest.mark.parametrize(
    ("other", "applied"),
    [
        ("void f() { int at[2]; std::iota(at, at + 2, 0); }", 1),
        ("void f(int *at) { std::iota(at, at + 2, 0); }", 0),
        ("int f(int *at) { return std::accumulate(at, at + 2, 0); }", 0),
    ],
)
def test_a_doubt_that_only_another_unit_raises(workspace, recorded, other, applied):
    files = {"order.h": HEADER, "a.cpp": '#include "order.h"\n', "b.cpp": f'#include "order.h"\n{other}\n'}
    workspace.use().write(files)
    for sources in recorded:
        workspace.nvwrap("-c", *sources.split())
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


@pytest.mark.parametrize(("side", "applied"), [("__host__", 1), ("__host__ __device__", 0)])
def test_a_renamed_call_in_a_macro_that_another_unit_expands(workspace, side, applied):
    user = '#include "sync.cuh"\n{} void step() {{ SYNC(); }}\n'
    files = {"sync.cuh": "#define SYNC() cudaThreadSynchronize()\n", "a.cu": user.format(""), "b.cu": user.format(side)}
    workspace.use().write(files).nvwrap("-c", "a.cu")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied

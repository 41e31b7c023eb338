"""Edits that suit the failing call, and might not suit other flags, types or threads. Nothing is compiled."""

import pytest

from nvwrap.diagnostics.parse import parse_output
from nvwrap.explain.engine import explain
from nvwrap.rules.build import Build
from nvwrap.source.project import Project
from nvwrap.toolchain.command import Command

AMBIGUOUS = 'more than one instance of overloaded function "min" matches the argument list:\n'
AMBIGUOUS += "            argument types are: ({}, int)"
VOLATILE = 'no instance of overloaded function "atomicAdd" matches the argument list\n'
VOLATILE += "            argument types are: (volatile int *, int)"
CONSTEXPR = 'calling a constexpr __host__ function("{}") from a __global__ function("k") is not allowed.'
CONFLICT = 'declaration is incompatible with "float s[]" (declared at line 1)'

# `N` is a number, and `T` is int.
CASES = {
    "narrowed": ("long long *v", "*v = min(*v, N);", AMBIGUOUS.format("long long")),
    "unsigned": ("unsigned long *v", "*v = min(*v, N);", AMBIGUOUS.format("unsigned long")),
    "volatile": ("volatile T *v", "atomicAdd(v, 1);", VOLATILE),
    "std::min": ("T a, T b, int *v", "*v = std::min(a, b);", CONSTEXPR.format("min")),
    "std::sqrt": ("T a, float *v", "*v = std::sqrt(a);", CONSTEXPR.format("sqrt")),
}


def first_fix(root, source, message):
    """The message is about the last line."""
    (root / "a.cu").write_text(source + "\n")
    line = source.count("\n") + 1
    (finding,) = explain([Build(parse_output(f"a.cu({line}): error: {message}\n".encode()), Project(root), root)])
    return finding.fixes[0]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("around", "is_named"), [("{}", False), ("#ifndef OWN\n{}\n#endif", True)])
def test_a_macro_that_a_flag_may_change_is_named(tmp_path, name, around, is_named):
    parameters, body, message = CASES[name]
    source = around.format("#define N 4\n#define T int") + f"\n__global__ void k({parameters}) {{ {body} }}"
    fix = first_fix(tmp_path, source, message)
    assert fix.safety == "review"
    assert any(it.startswith(("`N`", "`T`")) for it in fix.assumptions) == is_named, fix.text


@pytest.mark.parametrize(("member", "is_doubted"), [("warpSize", False), ("LANES", True)])
def test_a_macro_for_the_warp_size_that_also_names_a_member(tmp_path, member, is_doubted):
    source = f"#define LANES warpSize\n#ifdef REPORT\nint lanes(cudaDeviceProp p) {{ return p.{member}; }}\n#endif\n"
    source += "__global__ void k() { __shared__ float s[LANES]; }"
    assert ("the member" in first_fix(tmp_path, source, "expression must have a constant value").text) == is_doubted


@pytest.mark.parametrize(("instruction", "safety"), [("membar.gl;", "review"), ("exit;", "advice")])
def test_no_store_by_a_thread_that_a_callee_may_end(tmp_path, instruction, safety):
    source = f'__device__ void inner() {{ asm("{instruction}"); }}\n__device__ void outer() {{ inner(); }}\n'
    source += "__global__ void k() { outer(); __shared__ int s = 7; }"
    assert first_fix(tmp_path, source, "initializer not allowed for __shared__ variable").safety == safety


def test_an_alignment_by_size_is_asserted(tmp_path):
    source = "template <class T> __global__ void k() { extern __shared__ __align__(sizeof(T)) T s[]; }"
    (edit,) = first_fix(tmp_path, source, CONFLICT).edits
    assert "static_assert(sizeof(T) <= 16," in edit.text


def test_a_computed_alignment_is_assumed(tmp_path):
    source = "template <class T> __global__ void k() { extern __shared__ __align__(8 * sizeof(T)) T s[]; }"
    assert "16-byte alignment is enough" in first_fix(tmp_path, source, CONFLICT).assumptions


@pytest.mark.parametrize(
    ("declared", "used", "assumed"),
    [
        ("int total;", "UINT32_MAX", None),
        ("int total;", "SIZE_MAX", "not a constant of your own"),
        ("const int MAX_SIZE = 9;", "SIZE_MAX", "no slip for your `MAX_SIZE`"),
        ("int errNo;", "errno", "no slip for your `errNo`"),
        ("#define INT_MAXI 9", "INT_MAX", "no slip for your `INT_MAXI`"),
        ("", "FLT_MAX", "not that of own.h:1"),
    ],
)
def test_a_librarys_name_that_may_be_the_users(tmp_path, declared, used, assumed):
    (tmp_path / "own.h").write_text("#define FLT_MAX 1e9f\n")
    fix = first_fix(tmp_path, f"{declared}\nlong f() {{ return {used}; }}", f'identifier "{used}" is undefined')
    assert fix.safety == ("review" if assumed else "safe") and (assumed or "") in fix.text


@pytest.mark.parametrize(
    ("others", "safety"),
    [([], "safe"), (["far/b.cu"], "review"), (["b.cu"], "review"), (["cpu/rng.h", "gpu/rng.h"], "review")],
)
def test_a_librarys_name_that_other_files_define(tmp_path, others, safety):
    for name in others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("#define FLT_MAX 1e9f\n")
    assert first_fix(tmp_path, "float f() { return FLT_MAX; }", 'identifier "FLT_MAX" is undefined').safety == safety


@pytest.mark.parametrize(("setting", "safety"), [("#define TILE 4", "safe"), ("#define NDEBUG", "review")])
def test_an_include_above_a_header_with_a_setting(tmp_path, setting, safety):
    (tmp_path / "release.h").write_text(f"#ifndef RELEASE_H\n#define RELEASE_H\n{setting}\n#endif\n")
    source = '#include <cstdio>\nint n;\n#include "release.h"\nvoid f() { assert(1); }'
    assert first_fix(tmp_path, source, 'identifier "assert" is undefined').safety == safety


@pytest.mark.parametrize(("above", "safety"), [("using namespace std;", "safe"), ("", "review")])
def test_an_include_that_brings_only_the_integer_abs(tmp_path, above, safety):
    (tmp_path / "a.cpp").write_text(f"{above}\ndouble f(double x) {{ return fmax(1, abs(x)); }}\n")
    said = "".join(f"a.cpp:2:1: error: '{name}' was not declared in this scope\n" for name in ("abs", "fmax"))
    findings = explain([Build(parse_output(said.encode()), Project(tmp_path), tmp_path)])
    assert [it.fixes[0].safety for it in findings if it.rule == "missing-include"] == [safety]


@pytest.mark.parametrize(
    ("use", "space"),
    [("table[*i]", "__constant__"), ("__ldg(&table[*i])", "__device__"), ("__ldg(table)", "__device__")],
)
def test_no_constant_memory_for_a_table_whose_address_is_taken(tmp_path, use, space):
    source = f"__constant__ int width;\nconst int table[] = {{1, 2}};\n__global__ void k(int *i) {{ *i = {use}; }}"
    fix = first_fix(tmp_path, source, 'identifier "table" is undefined in device code')
    assert (fix.safety, fix.edits[0].text.strip()) == ("review", space)


@pytest.mark.parametrize(
    ("flags", "safety"),
    [
        ("-gencode arch=sm_80,code=[sm_80,compute_80]", "safe"),
        ("-arch=sm_80 -code=sm_80", "safe"),
        ("-gencode arch=sm_80,code=compute_80", "review"),
        ("-arch=sm_80 -code=compute_80", "review"),
        ("-arch=sm_80 -code=sm_86", "review"),
    ],
)
def test_targets_that_may_be_swapped(tmp_path, flags, safety):
    said = parse_output(b"nvcc fatal   : Value of -arch option ('sm_80') must be a virtual code architecture\n")
    (finding,) = explain([Build(said, Project(tmp_path), tmp_path, Command([*flags.split(), "a.cu"], tmp_path))])
    assert finding.fixes[0].safety == safety


@pytest.mark.parametrize(
    ("above", "assumed"),
    [("", "no host code calls"), ("#ifdef __CUDACC_EXTENDED_LAMBDA__\n#endif", "means the same either way")],
)
def test_what_else_the_flag_for_lambdas_changes(tmp_path, above, assumed):
    (tmp_path / "a.cu").write_text(f"void f() {{ [] __device__ () {{}}; }}\n{above}\n")
    said = b"a.cu(1): error: __host__ or __device__ annotation on lambda requires --extended-lambda nvcc flag\n"
    (finding,) = explain([Build(parse_output(said), Project(tmp_path), tmp_path, Command(["a.cu"], tmp_path))])
    assert assumed in finding.fixes[0].assumptions[-1]


@pytest.mark.parametrize(
    ("other", "safety"), [("void g() { cublasCreate_v2(0); }", "safe"), ("int cublasCreate_v2(void *) {}", "review")]
)
def test_a_library_of_which_the_project_has_its_own_version(tmp_path, other, safety):
    (tmp_path / "other.cpp").write_text(other)
    said = parse_output(b"a.cu:(.text+0x1): undefined reference to `cublasCreate_v2'\n")
    (finding,) = explain([Build(said, Project(tmp_path), tmp_path, Command(["a.o"], tmp_path))])
    assert finding.fixes[0].safety == safety

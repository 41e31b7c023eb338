"""An include is safe only where no header of the project's would have supplied the name."""

import json

import pytest

USE = "uint32_t hash(uint32_t seed) { return seed * 31; }\nclass Hash {};\n"
WIDE = "#include <random>\n#define WIDE\n"  # <random> brings <cstdint> along
GUARDED = "#ifndef UTIL_H\n#define UTIL_H\n{}#endif\n"


def fixed(workspace, files):
    workspace.use().write({"main.cpp": USE, **files}).nvwrap("-c", "main.cpp")
    return json.loads(workspace.nvwrap("fix", "--format", "json").stdout)


@pytest.mark.parametrize(
    "files",
    [
        {"config.h": "#include <cstdint>\n"},
        {"config.h": WIDE},
        {"config.h": '#include "stdint.h"\n'},
        {"config.h": f"#ifdef BIG\n{WIDE}#endif\n"},
        {"config.h.in": WIDE},
        {"settings.def": WIDE},
        {"settings.cu": WIDE},
        {"wide.cu": f"{WIDE}template <> struct Start<long> {{}};\n__global__ void clear() {{}}\n"},
        {"main.cpp": f"#ifdef DEBUG\n#endif\n{USE}", "settings.cu": f"{WIDE}#define DEBUG\nvoid set() {{}}\n"},
        {"Makefile": "config.h:\n\techo '#include <random>' > $@\n"},
        {"common.cu": WIDE, "bench.cu": '#include "common.cu"\n'},
        {"main.cpp": f'#include "a/p.h"\n{USE}', "a/p.h": "", "p.h": WIDE},
        {"main.cpp": '#include "hash.h"\n#include "config.h"\n', "hash.h": USE, "config.h": WIDE},
        {"main.cpp": f"#ifdef DEBUG\n{WIDE}#endif\n{USE}"},
        {
            "main.cpp": f'#include "a.h"\n#include "b.h"\n{USE}',
            "a.h": GUARDED.format("int a();\n"),
            "b.h": GUARDED.format(WIDE),
        },
    ],
)
def test_a_header_that_is_lost_skipped_or_late_may_be_meant(workspace, files):
    outcome = fixed(workspace, files)
    assert not outcome["applied"] and "the unit may have lost" in outcome["remaining"][0]["why"]


@pytest.mark.parametrize(
    "files",
    [
        {"config.h": "#include <cfloat>\n#define WIDE\n"},
        {"config.h": "#include <not_installed.h>\n"},
        {"other.cpp": "#include <cstdint>\nvoid other() {}\n"},
        {"main.cpp": '#include "hash.h"\n#include <random>\n', "hash.h": USE},
        {
            "main.cpp": f'#include "util.h"\n{USE}',
            "util.h": "#include <cfloat>\n",
            "copy/main.cpp": f'#include "util.h"\n{USE}',
            "copy/util.h": "#include <cfloat>\n",
        },
    ],
)
def test_a_header_that_lacks_the_name_is_no_rival(workspace, files):
    assert [it["safety"] for it in fixed(workspace, files)["applied"]] == ["safe"]


def test_with_a_rival_the_include_states_what_it_assumes(workspace):
    fixed(workspace, {"config.h": WIDE})
    (applied,) = json.loads(workspace.nvwrap("fix", "--unsafe", "--format", "json").stdout)["applied"]
    assert applied["safety"] == "review" and "the unit may have lost" in applied["description"]


@pytest.mark.parametrize(("beside", "applied"), [("src", 0), ("lib", 1)])
def test_a_header_outside_the_project_counts_unless_it_is_installed(workspace, tmp_path_factory, beside, applied):
    shared = tmp_path_factory.mktemp("shared") / "include"
    shared.mkdir()
    (shared.parent / beside).mkdir()
    (shared / "common.h").write_text(WIDE)
    workspace.use().write({"main.cpp": USE}).nvwrap(f"-I{shared}", "-c", "main.cpp")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


def test_a_source_gets_no_include_that_its_header_is_about_to_have(workspace):
    source = '#include "a.h"\nfloat least() { return -FLT_MAX; }\nint most() { return INT_MAX; }\n'
    outcome = fixed(workspace, {"a.h": "const float top = FLT_MAX;\n", "main.cpp": source})
    assert outcome["status"] == "builds" and "float.h" in workspace.read("a.h")
    assert "float>" not in workspace.read("main.cpp") and "<climits>" in workspace.read("main.cpp")


@pytest.mark.parametrize(("name", "applied"), [("rand", 0), ("noise", 1)])
def test_a_header_outside_the_project_that_has_the_name_itself(workspace, tmp_path_factory, name, applied):
    common = tmp_path_factory.mktemp("common")
    (common / "lcg.h").write_text(f"inline int {name}() {{ return 4; }}\n")
    workspace.use().write({"main.cpp": "int main() { return rand(); }\n"}).nvwrap(f"-I{common}", "-c", "main.cpp")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


@pytest.mark.parametrize(("shim", "applied"), [("cudaThreadExit", 0), ("leave", 1)])
@pytest.mark.parametrize(
    ("header", "others"), [("compat.h", {}), ("rt/compat.h", {"b.cu": "#include <rt/compat.h>\n"})]
)
def test_an_old_name_that_a_header_outside_the_project_has(workspace, tmp_path_factory, header, others, shim, applied):
    sdk = tmp_path_factory.mktemp("sdk")
    (sdk / header).parent.mkdir(exist_ok=True)
    (sdk / header).write_text(f"inline void {shim}() {{}}\n")
    workspace.use().write({"a.cu": "void f() { cudaThreadExit(); }\n", **others}).nvwrap(f"-I{sdk}", "-c", "a.cu")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied

"""What a project shows of builds, readers and meanings that no trial compile sees."""

import json

import pytest
from judging import DOUBT, MET, REFUTED, resting_on, text

from nvwrap.rules import obligations
from nvwrap.rules.command_line._host_flags import is_list
from nvwrap.rules.model import proposal
from nvwrap.source.declarations import Variable

TILE = {"main.cu": '#include "a.h"\n', "a.h": "int tile = 4;\nint twice(int n) { return 2 * n; }\n"}


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"README.md": '#include "a.h"\n', "notes": "a.h has the tile\n"}, MET),
        ({"Makefile": "main.o: main.cu a.h\n\tnvcc -c main.cu\n", "b.cpp": "// as in a.h\n"}, MET),
        ({"table.py": 'numbers = open("a.h").read()\n'}, DOUBT),
        ({"load.cpp": 'const char *kernel = "src/a.h";\n'}, DOUBT),
        ({"jit.cpp": "void f() { nvrtcCreateProgram(read_kernel()); }\n"}, DOUBT),
        ({"Makefile": "tile.txt:\n\tgrep int a.h >$@\n"}, DOUBT),
        ({"Makefile": "# Not for HIP.\n"}, MET),
        ({"jit.py": 'SourceModule("int n = threadIdx.x;")\n'}, MET),
        ({"Dockerfile": "RUN hipcc *.cpp\n"}, DOUBT),
        ({".git/HEAD": "", ".github/workflows/c.yml": "run: gcc -x c *.cpp\n"}, DOUBT),
        ({"list.sh": "for f in *.h; do\n  awk '{print $2}' $f\ndone\n"}, DOUBT),
        ({"list.py": 'headers = [it for it in files if it.endswith(".h")]\n'}, DOUBT),
        ({"b.cpp": '#ifdef OTHER\n#include "a.h"\n#endif\n'}, DOUBT),
        ({"mock/cuda_runtime.h": "typedef int cudaError_t;\n"}, DOUBT),
        ({"Makefile": "CXXFLAGS = -Werror\n"}, DOUBT),
        ({"Makefile": "CXXFLAGS = -funsigned-char\n"}, DOUBT),
        ({"Makefile": "check:\n\tgcc -fsyntax-only a.h\n"}, DOUBT),
        ({"list-params": '#!/usr/bin/env python3\nopen("a.h")\n'}, DOUBT),
        ({"Makefile": "FIRMWARE = -ffreestanding\n"}, DOUBT),
        ({"bounds.cpp": "void up() { fesetround(0); }\n"}, DOUBT),
        ({"tune.hip": '#include "a.h"\n'}, DOUBT),
        ({"wrap.pyx": 'cdef extern from "a.h":\n'}, DOUBT),
        ({"serial.cpp": "#include MODEL\n"}, DOUBT),
        ({"Makefile": "FLAGS = -include a.h\n"}, DOUBT),
        ({"cpu.h": "#define __global__\n"}, DOUBT),
        ({"cpu.sh": "g++ -D__device__= -x c++ k.cu\n"}, DOUBT),
        ({"Makefile": "CXXFLAGS = -std=c++11\n"}, MET),
        ({"Makefile": "tile.txt: a.h\n\tawk -f tile.awk $<\n"}, DOUBT),
        ({"tuner.json": '{"edit": "a.h"}'}, DOUBT),
        ({"sweep.cpp": '#include "a.h"\nvoid f() { SWEPT = 1; }\n'}, DOUBT),
        ({"CMakeLists.txt": "set(CMAKE_CXX_STANDARD 98)\n"}, DOUBT),
        ({"Makefile": "CXXFLAGS = -ansi\n"}, DOUBT),
        ({"b.cu": '#include "a.h"\n'}, MET),
        ({"README.md": "Or: g++ -std=c++98 main.cu\n"}, DOUBT),
        ({"b.cu": "// For the CPU: gcc -x c b.cu\n"}, DOUBT),
        ({"cpu.flags": "-x c++\n"}, DOUBT),
        ({"sweep.yml": "defaults: a.h\n"}, DOUBT),
        ({"SHA256SUMS": "5e1f  a.h\n"}, DOUBT),
        ({"profile.patch": "--- a/a.h\n"}, DOUBT),
        ({"b.cpp": '#include "a.h"\n'}, DOUBT),
        ({"README.md": "List them with `tools/params a.h`.\n"}, DOUBT),
        ({".git/HEAD": "", "tuner/.git/HEAD": ""}, DOUBT),
        ({"list.py": 'text = open("%s.h" % case).read()\n'}, DOUBT),
        ({"list.sh": "awk '{print $2}' $name.h\n"}, DOUBT),
        ({"tuner.json": '{"compiler": "nvcc", "edit": "a.h"}'}, DOUBT),
    ],
)
def test_what_a_project_tells_of_builds_that_were_not_seen(judge, others, expected):
    def make(unit):
        return [proposal("", [text(unit, "int tile", file=1).insert_before("constexpr ")])]

    assert judge(TILE | others, make) == [expected]


@pytest.mark.parametrize(("flag", "expected"), [("-Wall", MET), ("-funsigned-char", DOUBT)])
def test_a_host_flag_that_changes_a_constants_value(judge, flag, expected):
    def make(unit):
        return [proposal("", [text(unit, "int tile", file=1).insert_before("constexpr ")])]

    assert judge(TILE, make, f"-Xcompiler {flag} -c main.cu") == [expected]


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        ("#pragma pack(push, 1)\n#pragma pack(pop)\n", MET),
        ("#pragma pack(push, 1)\n", DOUBT),
        ("#pragma pack()\n#pragma pack(push, 1)\n", DOUBT),
        ("#define double float\n", DOUBT),
        ("#define OPEN namespace n {\n#define CLOSE }\nOPEN\nint b;\nCLOSE\n", MET),
        ("#define OPEN namespace n {\n#define CLOSE }\nOPEN\n#include <climits>\nCLOSE\n", DOUBT),
        ('#define PACKED _Pragma("pack(push, 1)")\nPACKED\n', DOUBT),
    ],
)
def test_a_new_include_under_a_setting(judge, above, expected):
    def make(unit):
        return [proposal("", [text(unit, "int a").insert_before("#include <cfloat>\n")])]

    assert judge({"main.cpp": '#include "a.h"\nint a;\n', "a.h": above}, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(
    ("taker", "expected"),
    [
        ("#define take(x) (void)(x)", MET),
        ("#ifdef TUNE\n#define take(x) x = 2\n#else\n#define take(x) (void)(x)\n#endif", DOUBT),
        ("#ifdef TUNE\nvoid take(int &);\n#else\nvoid take(int);\n#endif", DOUBT),
    ],
)
def test_a_read_that_another_configuration_makes_a_write(judge, taker, expected):
    def make(unit):
        return resting_on(obligations.Unwritten(unit.named("tile", Variable)[0]))

    assert judge({"main.cu": f"{taker}\nint tile = 4;\nvoid f() {{ take(tile); }}\n"}, make) == [expected]


@pytest.mark.parametrize(
    ("code", "header", "expected"),
    [
        ("#include <cmath>\ndouble f(float x) { return exp(x); }", "cfloat", MET),
        ("#include <cmath>\ndouble f(float x) { return exp(x); }", "math.h", DOUBT),
        ("#include <cstdlib>\nusing namespace std;\ndouble f(float x) { return abs(x); }", "complex", DOUBT),
        ("#include <stdio.h>\n#ifdef QUIET\n#define printf(...)\n#endif", "string", DOUBT),
        ("int count;\n#ifdef STATS\nint f() { return count; }\n#endif", "algorithm", DOUBT),
        ("int total;\n#ifdef STATS\nint f() { return total; }\n#endif", "cfloat", MET),
        ("template <class T> int reduce(T from, T to);", "numeric", DOUBT),
        ("struct alarm { alarm(int); };\nauto guard = alarm(1);", "unistd.h", DOUBT),
    ],
)
def test_a_new_header_that_may_take_over_a_call(judge, code, header, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before(f"#include <{header}>\n")])]

    assert judge({"main.cpp": f"{code}\n"}, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"README.md": "Set viscosity.\n"}, MET),
        ({"sweep.py": 'c_float.in_dll(library, "viscosity")\n'}, DOUBT),
        ({"sweep.py": "c_float.in_dll(library, sys.argv[1])\n"}, DOUBT),
        ({"set.cpp": "void *find(const char *name) { return dlsym(0, name); }\n"}, DOUBT),
        ({"test.cpp": "extern float viscosity;\nint main() { return viscosity; }\n"}, DOUBT),
        ({"Makefile": "app: main.o\n\tnvcc -lineinfo main.o -lcublas -lm\n"}, MET),
        ({"Makefile": "app: main.o\n\tnvcc main.o -lcurves\n"}, DOUBT),
        ({"driver.f90": "REAL(C_FLOAT), BIND(C) :: VISCOSITY\n"}, DOUBT),
        ({"driver.f": "      INCLUDE 'all.inc'\n", "all.inc": "      COMMON /VISCOSITY/ V\n"}, DOUBT),
        ({"calibration.json": '{"viscosity": 2, "error": 0}'}, DOUBT),
        ({"build.txt": "main.cpp(1): error: viscosity\n"}, MET),
        ({"tool.cpp": 'namespace old { extern "C" int viscosity; }\nvoid g() { old::viscosity = 2; }\n'}, DOUBT),
        ({"tool.cpp": "#ifdef GPU\nextern int viscosity;\n#else\nstatic int viscosity;\n#endif\n"}, DOUBT),
        ({"options.cpp.in": "extern float viscosity;\n"}, DOUBT),
    ],
)
def test_a_symbol_that_a_script_or_a_template_names(judge, others, expected):
    def make(unit):
        return resting_on(obligations.Unshared(unit.named("viscosity", Variable)[0]))

    assert judge({"main.cpp": "float viscosity = 1;\nint main() {}\n"} | others, make, "main.cpp") == [expected]


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [("nvcc -o chip main.cu", MET), ("$(HIPCC) main.cu", DOUBT), ("g++ -I$(CUDA_EMU) main.cpp", DOUBT)],
)
def test_the_warp_size_in_a_project_that_also_builds_for_amd(judge, recipe, expected):
    files = {"main.cu": "__device__ int lanes() { return warpSize; }\n", "Makefile": f"all:\n\t{recipe}\n"}
    assert judge(files, lambda unit: [proposal("", [text(unit, "warpSize").replace("32")])]) == [expected]


@pytest.mark.parametrize(("name", "included"), [("tool.C", "a.h"), ("tool.cpp", "link.h")])
def test_an_includer_by_another_suffix_or_through_a_link_is_compiled(judge, workspace, name, included):
    (workspace.root / "link.h").symlink_to("a.h")

    def make(unit):
        return [proposal("", [text(unit, "int tile", file=1).insert_before("const ")])]

    writer = {name: f'#include "{included}"\nint f() {{ return tile++; }}\n'}
    assert judge(TILE | writer, make) != [MET]


def test_a_list_that_macros_expand_may_write_in_another_configuration(judge):
    files = {
        "main.cu": 'int tile = 4;\n#ifdef TUNE\nvoid f() {\n#include "all.def"\n}\n#endif\n',
        "all.def": "SET(tile)\n",
    }
    assert judge(files, lambda unit: resting_on(obligations.Unwritten(unit.named("tile", Variable)[0]))) == [DOUBT]


def test_a_test_that_includes_a_source_may_write_to_what_is_private(judge):
    files = {
        "main.cu": "static int tile = 4;\n",
        "test.cu": '#include "main.cu"\n#ifdef SLOW\nvoid f() { tile = 8; }\n#endif\n',
    }
    assert judge(files, lambda unit: resting_on(obligations.Unwritten(unit.named("tile", Variable)[0]))) == [REFUTED]


@pytest.mark.parametrize(
    ("use", "expected"), [("char low = width % 256;", MET), ("char low[] = {width % 256};", DOUBT)]
)
def test_a_constant_that_braces_in_a_dead_branch_may_narrow(judge, use, expected):
    files = {"main.cu": f"int width = 640;\n#ifdef TGA\nvoid f() {{ {use} }}\n#endif\n"}
    assert judge(files, lambda unit: resting_on(obligations.Unwritten(unit.named("width", Variable)[0]))) == [expected]


@pytest.mark.parametrize(("flag", "expected"), [("-DFLT_RADIX=8", DOUBT), ("FLT_RADIX=8", DOUBT), ("-DTILE=8", MET)])
def test_a_new_header_with_a_name_that_another_target_defines(judge, flag, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cfloat>\n")])]

    assert judge({"main.cpp": "int a;\n", "Makefile": f"bench: FLAGS += {flag}\n"}, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(
    ("rest", "flag", "level"),
    [
        ("int x;", "-c", "safe"),
        ("REAL x;", "-c", "review"),
        ("REAL x;", "--shared", "review"),
        ("REAL main() {}", "-O2", "safe"),
        ("#ifndef RADIUS\n#define RADIUS 1\n#endif", "-c", "review"),
    ],
)
def test_a_member_in_a_source_that_may_be_built_twice(workspace, rest, flag, level):
    source = f"struct Stats {{ static int n(); }};\nstatic inline int Stats::n() {{ return 0; }}\n{rest}\n"
    workspace.use().write({"axpy.cpp": source}).nvwrap("-DREAL=int", flag, "axpy.cpp")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert finding["fixes"][0]["safety"] == level


def test_a_c_source_that_calls_an_undeclared_function(workspace):
    workspace.use().write({"a.c": "double parse(char *text) { return strtod(text, NULL); }\n"}).nvwrap("-c", "a.c")
    outcome = json.loads(workspace.nvwrap("fix", "--format", "json").stdout)
    assert not outcome["applied"] and "for an `int`" in outcome["remaining"][0]["fixes"][0]["description"]


def test_another_source_of_the_call_has_the_include(workspace):
    files = {"a.cu": "#include <cfloat>\nint main() {}\n", "b.cu": "float most = FLT_MAX;\n"}
    workspace.use().write(files).nvwrap("a.cu", "b.cu")
    outcome = json.loads(workspace.nvwrap("fix", "--format", "json").stdout)
    assert (outcome["status"], outcome["changed_files"]) == ("builds", ["b.cu"])


@pytest.mark.parametrize(("other", "expected"), [("$(HIPCC) *.cpp", MET), ("gcc -x c *.cpp", DOUBT)])
def test_any_cxx_compiler_takes_a_standard_include(judge, other, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cfloat>\n")])]

    assert judge({"main.cpp": "int a;\n", "Makefile": f"all:\n\t{other}\n"}, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"a.cu": "void f() {\nfopen(0, 0);\nif (getdelim) {}\n}\n"}, "declares `getdelim`"),
        ({"a.cu": "float most = FLT_MAX;\n", "README.md": "Pass -DFLT_MAX=4096.\n"}, "README.md may define"),
        (
            {"a.cu": "float most = FLT_MAX;\n", "site.mk": "SETTINGS = $(addprefix -D,FLT_MAX=9)\n"},
            "site.mk may define",
        ),
        (
            {"a.cu": "float most = FLT_MAX;\n", "b.h": "#define LIMIT(a) int a##_MAX;\nLIMIT(FLT)\n"},
            "may paste `FLT_MAX`",
        ),
    ],
)
def test_an_include_that_would_hide_another_mistake(workspace, files, why):
    workspace.use().write(files).nvwrap("-c", "a.cu")
    outcome = json.loads(workspace.nvwrap("fix", "--format", "json").stdout)
    assert not outcome["applied"] and any(why in it["why"] for it in outcome["remaining"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("faults.json", '{"fail": "cudaThreadExit()"}'),
        ("Makefile", "STUBS = cudaThreadExit\n"),
        ("expected.log", "called cudaThreadExit()\n"),
    ],
)
def test_a_name_that_another_file_holds_is_not_renamed(workspace, name, content):
    source = "int main() {\ncudaThreadSynchronize();\n#ifdef RESET\ncudaThreadExit();\n#endif\n}\n"
    files = {"a.cu": source, name: content}
    workspace.use().write(files).nvwrap("-c", "a.cu")
    outcome = json.loads(workspace.nvwrap("fix", "--format", "json").stdout)
    assert f"{name} has the name" in outcome["remaining"][0]["why"]


def test_a_cuda_keyword_for_an_unseen_unit_that_has_no_cuda(judge):
    files = {"main.cu": '#include "a.h"\n__global__ void k() {}\n', "a.h": "int a;\n", "gold.cu": '#include "a.h"\n'}

    def make(unit):
        return [proposal("", [unit.files[1].whole.insert_before("static __device__ ")])]

    assert judge(files, make) == [DOUBT]


def test_a_name_that_another_target_defines_is_no_missing_include(workspace):
    makefile = "release:\n\tnvcc -DINT_MAX=4096 a.cpp\n"
    workspace.use().write({"a.cpp": "int most = INT_MAX;\n", "Makefile": makefile}).nvwrap("-c", "a.cpp")
    outcome = json.loads(workspace.nvwrap("fix", "--format", "json").stdout)
    assert "Makefile may define `INT_MAX`" in outcome["remaining"][0]["why"]


@pytest.mark.parametrize(("around", "expected"), [("{}", MET), ("#ifdef __CUDACC__\n{}\n#endif", DOUBT)])
def test_a_cuda_keyword_in_a_unit_that_may_be_built_for_the_cpu(judge, around, expected):
    def make(unit):
        return [proposal("", [text(unit, "const int").insert_before("__device__ ")])]

    assert judge({"main.cu": f"const int a = 1;\n{around.format('__global__ void k() {}')}\n"}, make) == [expected]


@pytest.mark.parametrize(("others", "expected"), [({}, MET), ({"README.md": "Raise tile before a launch.\n"}, DOUBT)])
def test_a_headers_variable_that_its_users_are_told_of(judge, others, expected):
    assert judge(TILE | others, lambda unit: resting_on(obligations.Unwritten(unit.named("tile", Variable)[0]))) == [
        expected
    ]


@pytest.mark.parametrize(("tested", "expected"), [("PAIRS_ONLY", MET), ("KEYS_ONLY", DOUBT)])
def test_a_new_header_that_has_a_word_which_a_flag_may_define(judge, tested, expected):
    files = {"main.cu": f"int a;\n#ifndef {tested}\nint b;\n#endif\n", "library/sort.h": "enum { KEYS_ONLY };\n"}

    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <sort.h>\n")])]

    assert judge(files, make, "-Ilibrary -c main.cu") == [expected]


SLIDER = {"main.cu": '#include "ui.h"\nint tile = 4;\nvoid f() { show(tile); }\n', "ui.h": "void show(int);\n"}


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({}, MET),
        ({"console/ui.h": "void show(int &);\n"}, DOUBT),
        ({"main.cu": SLIDER["main.cu"].replace('#include "ui.h"', '#ifndef TUNE\n#include "ui.h"\n#endif')}, DOUBT),
        ({"main.cu": "int tile = 4;\nvoid f() {\n#ifndef SHARED\nint tile;\n#endif\ntile = 2;\n}\n"}, DOUBT),
        ({"main.cu": 'int tile = 4;\nvoid f() {\n#ifdef TUNED\n#include "tuned.inc"\n#endif\n}\n'}, DOUBT),
        ({"README.md": "In gdb: set var tile = 2\n"}, DOUBT),
        ({"fine.cfg": "tile = 2\n"}, DOUBT),
        ({"other.cpp": "struct { int n; } s;\nvoid g(int tile) { tile = 2; }\n"}, MET),
        ({"main.cu": "static int tile = 4;\n", "test.cpp": "#include SUBJECT\nvoid g() { tile = 2; }\n"}, DOUBT),
        (
            {"b.cu": '#include "main.cu"\n#ifdef TUNE\n#include "b.h"\n#endif\nvoid g() { show(tile); }\n', "b.h": ""},
            DOUBT,
        ),
        ({"sweep.cu.cpp": "extern int tile;\nvoid g() { tile = 2; }\n"}, REFUTED),
        ({"main.cu.cpp": '# 1 "main.cu"\nextern int tile;\nvoid g() { tile = 2; }\n'}, MET),
    ],
)
def test_a_write_that_this_configuration_does_not_show(judge, others, expected):
    def make(unit):
        return resting_on(obligations.Unwritten(next(it for it in unit.named("tile", Variable) if not it.is_local)))

    assert judge(SLIDER | others, make) == [expected]


@pytest.mark.parametrize(("rest", "expected"), [("int main() {}\n", MET), ("", DOUBT)])
def test_a_documented_object_that_no_link_was_seen_to_use(judge, rest, expected):
    files = {"main.cu": f"int tile = 4;\n{rest}", "README.md": "Link with it, and read `tile`.\n"}
    assert judge(files, lambda unit: resting_on(obligations.Unshared(unit.named("tile", Variable)[0]))) == [expected]


def test_an_edit_that_takes_a_word_away_may_break_a_build_for_the_cpu(judge):
    files = {"main.cu": "int2 size = make_int2(1, 2);\n", "Makefile": "cpu:\n\tg++ -x c++ main.cu\n"}
    assert judge(files, lambda unit: [proposal("", [text(unit, r"make_int2\(").replace("{")])]) == [DOUBT]


def test_a_header_that_starts_packing_may_be_included_twice(judge):
    files = {"push.h": "#pragma pack(push, 1)\n", "pop.h": "#pragma pack(pop)\n"}
    files["main.cpp"] = '#include "push.h"\n#include "pop.h"\n#include "push.h"\nint a;\n'

    def make(unit):
        return [proposal("", [text(unit, "int a").insert_before("#include <cfloat>\n")])]

    assert judge(files, make, "-c main.cpp") == [DOUBT]


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("k.cu", "#include <cstdio>\nint a;\n", MET),
        ("k.cu", "int a;\n", DOUBT),
        ("third_party/k.cu", "#include <cstdio>\nint a;\n", DOUBT),
    ],
)
def test_a_standard_include_in_a_source_that_may_have_to_do_without(judge, name, source, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cfloat>\n")])]

    assert judge({name: source, "run.py": 'load(f"{name}.cu")\n'}, make, f"-c {name}") == [expected]


def test_a_link_that_makes_a_host_source_of_the_file(judge, workspace):
    (workspace.root / "cpu.cpp").symlink_to("main.cu")
    verdicts = judge(
        {"main.cu": "int a = 1;\n"}, lambda unit: [proposal("", [text(unit, "int").insert_before("constexpr ")])]
    )
    assert verdicts == [DOUBT]


@pytest.mark.parametrize(
    "others", [{"Makefile": "test:\n\tnvcc -include main.cu test.cu\n"}, {"test.cu": "#include UNDER_TEST\n"}]
)
def test_a_source_that_a_flag_or_a_macro_may_include(judge, others):
    files = {"main.cu": "static int tile = 4;\n", **others}
    assert judge(files, lambda unit: [proposal("", [text(unit, "int").insert_before("constexpr ")])]) == [DOUBT]


@pytest.mark.parametrize(("body", "expected"), [("return one.tile;", MET), ("tile = one.tile;", DOUBT)])
def test_a_member_of_the_same_name_does_not_declare_it(judge, body, expected):
    files = {
        "main.cu": "static int tile = 4;\n",
        "test.cu": f"struct Case {{ int tile; }};\nint f(Case one) {{ {body} }}\n",
    }
    assert judge(files, lambda unit: resting_on(obligations.Unwritten(unit.named("tile", Variable)[0]))) == [expected]


def test_a_submodule_may_give_a_name_another_meaning(judge):
    files = {"main.cu": "int old_name;\n", ".gitmodules": ""}
    assert judge(files, lambda unit: [proposal("", [text(unit, "old_name").replace("new_name")])]) == [DOUBT]


def test_two_brackets_are_a_shift_to_another_compiler(judge):
    files = {"main.cu": "int a = 1 << 2;\n", "Makefile": "cpu:\n\tg++ -x c++ main.cu\n"}
    assert judge(files, lambda unit: [proposal("", [text(unit, "<<").replace("<<<")])]) == [DOUBT]


@pytest.mark.parametrize(
    ("others", "expected"), [({"config.h": ""}, MET), ({"config.h": "", "config.h.in": ""}, DOUBT), ({}, DOUBT)]
)
def test_an_include_above_a_header_that_another_build_writes_otherwise(judge, others, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cassert>\n")])]

    files = {"main.cpp": '#ifdef HAVE_CONFIG_H\n#include "config.h"\n#endif\n', **others}
    assert judge(files, make, "-c main.cpp") == [expected]


def test_no_new_header_takes_a_kernels_launch(judge):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <vector>\n")])]

    assert judge({"main.cu": "__global__ void fill(float *) {}\n"}, make) == [MET]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("long clamp(long, long, long);", DOUBT),
        ("using namespace std;\nint sample;", DOUBT),
        ("int sample;", MET),
        ("int count;\nvoid assert(int);\nvoid f() { assert(count); }", DOUBT),
        ("int count;\nint f() { return count; }", MET),
        ("#ifdef VERBOSE\nusing namespace std;\n#endif\nint count;", DOUBT),
        ("#ifdef VERBOSE\nusing namespace std;\n#endif\nint cells;", MET),
    ],
)
def test_a_name_that_a_new_header_takes_in_another_dialect_or_branch(judge, source, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <algorithm>\n")])]

    assert judge({"main.cpp": f"#include <cstddef>\n{source}\n"}, make, "-std=c++14 -c main.cpp") == [expected]


@pytest.mark.parametrize(
    ("alias", "expected"),
    [
        ("typedef int Slot;", MET),
        ("typedef INDEX Slot;", DOUBT),
        ("#ifdef COMPACT\ntypedef unsigned char Slot;\n#else\ntypedef int Slot;\n#endif", DOUBT),
    ],
)
def test_a_constant_in_braces_whose_type_another_configuration_narrows(judge, alias, expected):
    def make(unit):
        return resting_on(obligations.Unwritten(unit.named("none", Variable)[0]))

    files = {"main.cu": f"{alias}\nint none = -1;\nvoid f() {{ Slot slots[] = {{none}}; }}\n"}
    assert judge(files, make, "-DINDEX=int -c main.cu") == [expected]


@pytest.mark.parametrize(
    ("args", "level"),
    [
        (["-I.", "queue.cpp", "-o", "queue"], "review"),
        (["-I.", "queue.cpp", "-o", "deque"], "review"),
        (["queue.cpp", "-o", "queue"], "safe"),
    ],
)
def test_a_program_that_would_hide_its_new_header(workspace, args, level):
    workspace.use().write({"queue.cpp": "#include <cstddef>\nstd::queue<int> jobs;\n"}).nvwrap(*args)
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert finding["fixes"][0]["safety"] == level


@pytest.mark.parametrize(("value", "level"), [("NDEBUG", "safe"), ("NDEBUG -D TILE=32", "review")])
def test_a_second_list_of_flags_as_an_options_value(workspace, value, level):
    workspace.use().write({"a.cu": ""}).nvwrap("-O3 -lineinfo", "-D", value, "-c", "a.cu")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert finding["fixes"][0]["safety"] == level


@pytest.mark.parametrize(("tested", "expected"), [("FLT_EPSILON", DOUBT), ("TOL_WIDE", MET)])
def test_a_library_that_tests_for_the_new_header(judge, tmp_path_factory, tested, expected):
    def make(unit):
        return [proposal("", [text(unit, "int").insert_before("#include <cfloat>\n")])]

    library = tmp_path_factory.mktemp("library")
    (library / "tol.h").write_text(f"#ifdef {tested}\n#endif\n")
    assert judge({"main.cpp": "#include <tol.h>\nint a;\n"}, make, f"-I{library} -c main.cpp") == [expected]


@pytest.mark.parametrize(
    ("call", "expected"), [("abs(0.5)", DOUBT), ("1>abs(0.5)", DOUBT), ("1?0:abs(0.5)", DOUBT), ("std::abs(0.5)", MET)]
)
def test_a_new_header_that_gives_a_dead_branch_an_abs_for_integers(judge, call, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cstdlib>\n")])]

    assert judge({"main.cpp": f"#ifdef VERIFY\ndouble x = {call};\n#endif\n"}, make, "-c main.cpp") == [expected]


def test_a_pasted_space_before_a_condition_hides_no_branch(workspace):
    source = "#ifdef WIDE\nlong\u00a0n;\n\u00a0#else\nint\u00a0n;\n#endif\nint\u00a0main() { return n; }\n"
    workspace.use().write({"a.cu": source}).nvwrap("-c", "a.cu")
    assert json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["status"] == "builds"
    assert (workspace.root / "a.cu").read_text() == source.replace("\u00a0", " ")


def test_a_wide_bracket_that_stops_the_parser_only_at_the_end(workspace):
    workspace.use().write({"a.cu": "int main\uff08\uff09 {\n}\n"}).nvwrap("-c", "a.cu")
    outcome = json.loads(workspace.nvwrap("fix", "--unsafe", "--format", "json").stdout)
    assert (outcome["status"], workspace.read("a.cu")) == ("builds", "int main() {\n}\n")


@pytest.mark.parametrize(("name", "level"), [("cufftExecC2C", "safe"), ("cufftXtSetCallback", "review")])
def test_a_function_that_only_the_static_library_implements(workspace, name, level):
    workspace.use().write({"a.c": f"int main() {{ int {name}(); return {name}(); }}\n"}).nvwrap("a.c")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert finding["fixes"][0]["safety"] == level


@pytest.mark.parametrize(("statement", "expected"), [("archive & step;", DOUBT), ("float &step = archive.step;", MET)])
def test_an_operation_that_parses_as_a_declaration(judge, statement, expected):
    files = {"main.cu": f"static float step = 1;\ntemplate <class A> void save(A &archive) {{ {statement} }}\n"}
    assert judge(files, lambda unit: resting_on(obligations.Unwritten(unit.named("step", Variable)[0]))) == [expected]


@pytest.mark.parametrize(("around", "expected"), [("{}", MET), ("namespace ref {{\n{}}}\n", DOUBT)])
def test_a_header_that_another_unit_includes_inside_braces(judge, around, expected):
    def make(unit):
        return [proposal("", [unit.files[1].whole.insert_before("#include <cfloat>\n")])]

    files = {"main.cpp": '#include "a.h"\n', "a.h": "int a();\n", "tool.cpp": around.format('#include "a.h"\n')}
    assert judge(files, make, "-c main.cpp") == [expected]


def test_a_system_folder_among_words_that_are_split(workspace):
    workspace.use().write({"a.cu": ""}).nvwrap("-isystem deps", "-c", "a.cu")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert "searched first" in finding["fixes"][0]["description"]


def test_a_new_header_with_a_name_that_cmake_defines(judge):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cfloat>\n")])]

    files = {"main.cpp": "int a;\n", "CMakeLists.txt": "target_compile_definitions(bench PRIVATE FLT_RADIX)\n"}
    assert judge(files, make, "-c main.cpp") == [DOUBT]


@pytest.mark.parametrize(
    ("header", "above", "applied"),
    [
        ("cuFloatComplex zero();", "", 1),
        ("typedef cub::BlockReduce<int, 32> Sum;", "#include <cub/block/block_reduce.cuh>\n", 0),
    ],
)
def test_an_unseen_unit_that_built_with_less_of_the_toolkit(workspace, header, above, applied):
    main = '#include "a.cuh"\nint main() {}\n'
    workspace.use().write({"a.cuh": f"{header}\n", "main.cu": main, "b.cu": above + main}).nvwrap("-c", "main.cu")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


@pytest.mark.parametrize(
    ("word", "new", "level"),
    [
        ("-Wl,-rpath,/opt/Vendor SDK/lib", '-Xlinker=-rpath,"/opt/Vendor SDK/lib"', "review"),
        ("-fdebug-prefix-map=/GPU Labs=.", '-Xcompiler="-fdebug-prefix-map=/GPU Labs=."', "review"),
        ("-Wl,-rpath,/opt/R&D", "-Xlinker=-rpath,/opt/R&D", "review"),
        ("-Wl,-rpath,", "-Xlinker=-rpath,", "review"),
        ("-O3 -DKINDS=A,B", "-DKINDS=A,B", "review"),
        ("-ggdb3", "-Xcompiler=-ggdb3", "review"),
        ("-ggdb", "-Xcompiler=-ggdb", "safe"),
        ("-O3 -L /opt", "/opt", "safe"),
    ],
)
def test_a_flags_value_with_a_space_or_with_nothing(workspace, word, new, level):
    workspace.use().write({"a.cpp": "int main() {}\n"}).nvwrap(word, "a.cpp", "-Wl,--export-dynamic")
    outcome = json.loads(workspace.nvwrap("fix", "--unsafe", "--format", "json").stdout)
    assert outcome["applied"][0]["safety"] == level and new in outcome["commands"][0]["args"]


def test_a_split_that_leaves_a_word_with_no_option(workspace):
    workspace.use().write({"a.cpp": ""}).nvwrap("-O3 -L/opt/Vendor SDK", "-c", "a.cpp")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert "`SDK` is no part of the value before it" in finding["fixes"][0]["description"]


@pytest.mark.parametrize("flags", [["-w"], ["-diag-suppress", "20011"]])
def test_a_build_that_would_not_warn_of_a_wrong_space(workspace, flags):
    source = "__host__ __device__ float total(float *v) { return std::accumulate(v, v + 4, 0.f); }\n"
    workspace.use().write({"a.cu": source}).nvwrap(*flags, "-c", "a.cu")
    outcome = json.loads(workspace.nvwrap("fix", "--format", "json").stdout)
    assert not outcome["applied"] and "would not warn" in outcome["remaining"][0]["fixes"][0]["description"]


@pytest.mark.parametrize(("test", "expected"), [("sync", DOUBT), ("options.sync", MET)])
def test_a_slip_in_another_unit_that_the_new_header_would_hide(judge, test, expected):
    def make(unit):
        return [proposal("", [unit.files[1].whole.insert_before("#include <csignal>\n")])]

    files = {"main.cpp": '#include "a.h"\n', "a.h": "struct Options { bool sync; };\n"}
    files["b.cpp"] = f'#include "a.h"\nbool waits(Options options) {{ return {test}; }}\n'
    assert judge(files, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(("size", "applied"), [(16, 1), (64, 0)])
def test_an_inline_member_that_units_read_differently(workspace, size, applied):
    header = "struct Tile { static int size(); };\nstatic inline int Tile::size() { return TILE; }\n"
    unit = '#define TILE {}\n#include "tile.h"\n'
    workspace.use().write({"tile.h": header, "a.cu": unit.format(16), "b.cu": unit.format(size)}).nvwrap("-c", "a.cu")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


@pytest.mark.parametrize(
    ("name", "dialect", "level"), [("complex", 17, "review"), ("vector", 17, "safe"), ("vector", 20, "review")]
)
def test_the_hosts_constexpr_code_that_a_kernel_may_call(workspace, name, dialect, level):
    workspace.use().write({"a.cu": f"void f() {{ std::{name}<float> x; }}\n"})
    workspace.nvwrap("--expt-relaxed-constexpr", f"-std=c++{dialect}", "-c", "a.cu")
    finding = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"][0]
    assert finding["fixes"][0]["safety"] == level


@pytest.mark.parametrize(("name", "expected"), [("byte", DOUBT), ("octet", MET)])
def test_a_type_that_a_new_header_has_in_a_newer_dialect(judge, name, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cstddef>\n")])]

    files = {"main.cpp": f"#include <cstdio>\nusing namespace std;\ntypedef char {name};\n"}
    assert judge(files, make, "-std=c++14 -c main.cpp") == [expected]


@pytest.mark.parametrize(("defined", "expected"), [("HAVE_STREAMS", DOUBT), ("HAVE_EVENTS", MET)])
def test_a_branch_that_a_lost_header_would_decide(judge, defined, expected):
    files = {"main.cu": "#if HAVE_STREAMS\n#else\nint a = 1;\n#endif\n", "config.h": f"#define {defined} 1\n"}
    files["b.cu"] = '#include "config.h"\n'

    def make(unit):
        return [proposal("", [text(unit, "int a").replace("long a")])]

    assert judge(files, make, "-c main.cu b.cu") == [expected]


def test_a_c_source_beside_the_cuda_one_that_lacks_an_include(workspace):
    workspace.use().write({"a.cu": "float most = FLT_MAX;\n", "b.c": "int b;\n"}).nvwrap("-c", "a.cu", "b.c")
    assert json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["status"] == "builds"


def test_a_linkers_option_stays_with_its_value(workspace):
    workspace.use().write({"a.cpp": "int main() {}\n"}).nvwrap("a.cpp", "-Wl,-rpath", "lib", "-Wl,--gc-sections")
    outcome = json.loads(workspace.nvwrap("fix", "--format", "json").stdout)
    assert outcome["status"] == "builds" and "-Xlinker=-rpath,lib" in outcome["commands"][0]["args"]


@pytest.mark.parametrize("following", ["-Wl,--gc-sections", "b.cpp", "./libb.so"])
def test_a_linkers_option_that_would_take_the_next_for_its_value(workspace, following):
    workspace.use().write({"a.cpp": "int main() {}\n", "b.cpp": "", "libb.so": ""})
    workspace.nvwrap("a.cpp", "-Wl,-rpath", following)
    assert not json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]


def test_an_include_for_the_argument_of_a_flags_macro(workspace):
    workspace.use().write({"a.cu": "IF(cuFloatComplex zero;)\n"}).nvwrap("-DIF(x)=x", "-c", "a.cu")
    finding = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"][0]
    assert (finding["rule"], finding["fixes"][0]["safety"]) == ("missing-include", "review")


@pytest.mark.parametrize(("other", "level"), [("f64/other.h", "safe"), ("f64/real.h", "review")])
def test_a_member_in_a_source_that_may_be_built_for_each_folder(workspace, other, level):
    source = '#include "real.h"\nstruct Stats { static int n; };\nstatic int Stats::n = 0;\n'
    workspace.use().write({"a.cpp": source, "f32/real.h": "", other: ""}).nvwrap("-If32", "-c", "a.cpp")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert finding["fixes"][0]["safety"] == level


@pytest.mark.parametrize("word", ["", " ", "-fPIC"])
def test_an_empty_argument_is_no_list(word):
    assert not is_list(word)


@pytest.mark.parametrize(("kind", "expected"), [("friend", DOUBT), ("static", MET)])
def test_a_friend_that_a_new_header_overloads(judge, kind, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <numeric>\n")])]

    source = f"struct Sample {{ {kind} float accumulate(Sample *, Sample *, float) {{ return 0; }} }};\n"
    assert judge({"main.cpp": source}, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(("line", "expected"), [("FAST = -include mimalloc.h", DOUBT), ("-include main.d", MET)])
def test_a_header_that_another_build_forces_above_the_new_one(judge, line, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <cstdlib>\n")])]

    assert judge({"main.cpp": "int a;\n", "Makefile": f"{line}\n"}, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(("compiled", "applied"), [("main.cpp", 1), ("cases.cpp", 0)])
def test_a_source_that_fails_alone_and_that_another_includes(workspace, compiled, applied):
    files = {"cases.cpp": "float least = FLT_MIN;\n", "main.cpp": '#include "cases.cpp"\n'}
    workspace.use().write(files).nvwrap("-c", compiled)
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


@pytest.mark.parametrize(("header", "applied"), [("cstdint", 0), ("cfloat", 1)])
def test_a_librarys_header_that_only_another_source_includes(workspace, tmp_path_factory, header, applied):
    library = tmp_path_factory.mktemp("library")
    (library / "sdk").mkdir()
    (library / "sdk/config.h").write_text(f"#include <{header}>\n")
    workspace.use().write({"a.cpp": "uint32_t n;\n", "b.cpp": "#include <sdk/config.h>\n"})
    workspace.nvwrap(f"-I{library}", "-c", "a.cpp")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


def test_a_forwarded_path_with_a_space_needs_two_kinds_of_quotes(workspace):
    workspace.use().write({"a.cpp": "int main() {}\n", "my libs/x": ""})
    outcome = workspace.nvwrap("a.cpp", "-Xlinker", "-rpath", "-Xlinker", "./my", "libs")
    assert """'"./my libs"'""" in outcome.stderr.decode()


@pytest.mark.parametrize(
    ("other", "given", "expected"),
    [("", "taps", MET), ("void show(const float (&)[3]);", "taps", DOUBT), ("void show(float);", "taps[0]", MET)],
)
def test_an_array_that_may_fit_another_overload_once_it_is_constant(judge, other, given, expected):
    source = f"static float taps[3];\nvoid show(const float *at) {{}}\n{other}\nvoid f() {{ show({given}); }}\n"

    def make(unit):
        return resting_on(obligations.Unwritten(unit.named("taps", Variable)[0]))

    assert judge({"main.cu": source}, make) == [expected]


@pytest.mark.parametrize(("bits", "applied"), [(8, 1), (32, 0)])
def test_a_constant_that_the_compiler_would_fold_to_another_result(workspace, bits, applied):
    source = f"int bits = {bits};\n__constant__ int copy = bits;\nint main(int n, char **) {{ return n >> bits; }}\n"
    workspace.use().write({"a.cu": source}).nvwrap("a.cu")
    assert len(json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["applied"]) == applied


def test_two_tables_of_one_name_each_get_their_rows(workspace):
    table = "__device__ Row rows[] = {{(const int[]){1, 2}}};"
    source = f"struct Row {{ const int *at; }};\n{table}\nnamespace wide {{\n{table}\n}}\n"
    workspace.use().write({"a.cu": source}).nvwrap("-c", "a.cu")
    assert json.loads(workspace.nvwrap("fix", "--unsafe", "--format", "json").stdout)["status"] == "builds"


def test_pasted_spaces_in_a_branch_that_is_skipped(workspace):
    source = "#ifdef _WIN32\n\u00a0long n;\n#else\n\u00a0int n;\n#endif\n"
    workspace.use().write({"a.cu": source}).nvwrap("-c", "a.cu")
    assert json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["status"] == "builds"
    assert workspace.read("a.cu") == source.replace("\u00a0", " ")


@pytest.mark.parametrize(("opening", "closing", "expected"), [("namespace sim {", "}", DOUBT), ("", "", MET)])
def test_a_header_that_leaves_a_namespace_open(judge, opening, closing, expected):
    def make(unit):
        return [proposal("", [text(unit, "int a").insert_before("#include <cfloat>\n")])]

    files = {"main.cpp": '#include "begin.h"\nint a;\n#include "end.h"\n', "begin.h": opening, "end.h": closing}
    assert judge(files, make, "-c main.cpp") == [expected]


@pytest.mark.parametrize(("using", "expected"), [("using namespace std;", DOUBT), ("", MET)])
def test_a_call_of_cudas_max_that_a_using_would_take(judge, using, expected):
    def make(unit):
        return [proposal("", [unit.files[0].whole.insert_before("#include <array>\n")])]

    source = f"#include <cstdio>\n{using}\nint peak(char a, char b) {{ return max(a, b); }}\n"
    assert judge({"main.cu": source}, make, "-std=c++14 -c main.cu") == [expected]


@pytest.mark.parametrize(
    ("line", "level"), [("queue: a.o", "review"), ("TARGET = queue", "review"), ("TARGET = jobs", "safe")]
)
def test_a_program_of_a_later_link_that_would_hide_the_new_header(workspace, line, level):
    workspace.use().write({"a.cpp": "#include <cstddef>\nstd::queue<int> all;\n", "Makefile": f"{line}\n"})
    workspace.nvwrap("-I.", "-c", "a.cpp")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert finding["fixes"][0]["safety"] == level


def test_a_new_headers_type_under_sizeof_is_no_value(workspace):
    workspace.use().write({"a.cu": "__half *first;\nint size = sizeof(__half);\n"}).nvwrap("-c", "a.cu")
    assert json.loads(workspace.nvwrap("fix", "--format", "json").stdout)["status"] == "builds"


@pytest.mark.parametrize(("value", "expected"), [("__LINE__", MET), ("__LINE__ - first", DOUBT)])
def test_a_new_line_in_a_file_that_counts_its_lines(judge, value, expected):
    def make(unit):
        return [proposal("", [text(unit, "int last").insert_before("int between;\n")])]

    assert judge({"main.cu": f"int first = __LINE__;\nint last = {value};\n"}, make) == [expected]

"""The forms in which an edit is forecast as safe, beside near ones in which it is not. Nothing is compiled."""

import pytest

from nvwrap.diagnostics.parse import parse_output
from nvwrap.explain.engine import explain
from nvwrap.rules.build import Build
from nvwrap.source.project import Project

DYNAMIC = "dynamic initialization is not supported for a __constant__ variable"
UNNAMED = "cannot use an entity undefined in device code"


def safety(*args, **options):
    return first_fix(*args, **options).safety


def first_fix(root, source, message, others=None, name="a.cu"):
    """The message is about the last line."""
    for path, text in {name: source + "\n", **(others or {})}.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    output = f"{name}({source.count(chr(10)) + 1}): error: {message}\n"
    (finding,) = explain([Build(parse_output(output.encode()), Project(root), root)])
    return finding.fixes[0]


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("float gain = 2.f;", "safe"),
        ("#define GAIN 2\nfloat gain = GAIN * M_PI;", "safe"),
        ("#ifndef GAIN\n#define GAIN 2\n#endif\nfloat gain = GAIN;", "review"),
        ("namespace n { enum Level { low, high }; }\nn::Level gain = n::Level::high;", "safe"),
        ("typedef struct { float3 at; int n[2]; } Gain;\nGain gain = {{1, 2, 3}, {4, 5}};", "safe"),
        ("float gain = 2;\n__global__ void k(float *x) { *x = gain; }", "review"),
        ("float gain = CUB_PTX_ARCH;", "review"),
        ("#ifdef __CUDA_ARCH__\n#define GAIN 2\n#endif\nfloat gain = GAIN;", "review"),
        ("#ifdef LOUD\nfloat gain = 2;\n#endif", "review"),
        ("struct Gain { int n;\n#ifdef NAMED\nstd::string name;\n#endif\n};\nGain gain = {1};", "review"),
        ("struct Gain { mutable int n; };\nGain gain = {1};", "review"),
        ('const char *gain = "high";', "review"),
        ("inline int twice(int n) { return 2 * n; }\nint gain = twice(2);", "review"),
        ("float gain = sqrtf(2.f);", "review"),
        ("__constant__ float gain = 2.f;", "review"),
        ('#ifdef TUNE\n__attribute__((section("tunables")))\n#endif\nfloat gain = 2.f;', "review"),
        ("int gain = 2;\nconst int tile = gain * 2;\n__global__ void k(int *x) { *x = tile; }", "review"),
        ("int gain = 2;\nconst int tile = gain * 2;\nint f() { return tile; }", "safe"),
        ("float gain = 2;\n__device__ float scaled(float by = gain);", "review"),
        ("float gain = 2;\nvoid f() { std::vector<float> v(gain); }", "safe"),
        ("float gain = 2;\n__global__ void k() { Scaler s(gain); }", "review"),
        ("int gain = 2;\nvoid g(int *);\nvoid f() { int w[gain]; g(w); }", "safe"),
        ("int gain = 2;\nvoid g(int *);\nvoid g(int (&)[2]);\nvoid f() { int w[gain]; g(w); }", "review"),
        ("float gain = 2;\nstruct Stage { float by = gain; };", "review"),
        ("float gain = 2;\nGPU_FUNC float scaled() { return gain; }", "review"),
        ("float gain = 2;\ntemplate <class T> constexpr T scaled(T x) { return x * gain; }", "review"),
    ],
)
def test_only_plain_data_becomes_constexpr(tmp_path, definition, expected):
    assert safety(tmp_path, f"{definition}\n__constant__ auto copy = gain;", DYNAMIC) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int N = 4;\n__global__ void k(int *out, int n) { *out = N; }", 'identifier "N" is undefined in device code'),
        ("int N = 4;\n__global__ void k(int n) { __shared__ int s[N]; }", "expression must have a constant value"),
        ("struct Row { const int *at; };\n__device__ Row rows[] = {{{1, 2}}};", "too many initializer values"),
    ],
)
def test_an_error_with_a_second_reading_has_no_safe_fix(tmp_path, source, message):
    assert safety(tmp_path, source, message) == "review"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("int f() { return $(); }", "safe"),
        ("FAKE($)", "review"),
        ('auto kind = "cudaThread";', "review"),
        ('auto kind = "ThreadExit";', "review"),
        ('auto kind = "Exit";', "safe"),
        ("void __wrap_$();", "review"),
        ("int fake$();", "review"),
        ('auto call = "> $()";', "review"),
    ],
)
def test_only_a_name_that_is_plainly_called_is_renamed(tmp_path, other, expected):
    others = {"b.cpp": other.replace("$", "cudaThreadExit")}
    source = "void f() { cudaThreadExit(); }"
    assert safety(tmp_path, source, 'identifier "cudaThreadExit" is undefined', others) == expected


@pytest.mark.parametrize(("name", "expected"), [("a.cu", "safe"), ("a.cpp", "review"), ("a.h", "review")])
def test_the_toolkits_header_is_safe_only_in_a_cuda_file(tmp_path, name, expected):
    assert safety(tmp_path, "__half one;", 'identifier "__half" is undefined', name=name) == expected


@pytest.mark.parametrize(("others", "expected"), [({}, "safe"), ({"reference/config.h": ""}, "review")])
def test_a_value_from_a_header_that_has_a_namesake(tmp_path, others, expected):
    source = '#include "config.h"\nint cells = NX;\n__constant__ int copy = cells;'
    assert safety(tmp_path, source, DYNAMIC, {"config.h": "#define NX 4\n", **others}) == expected


def test_a_shift_by_a_word_that_is_also_a_kernel_stays(tmp_path):
    source = (
        "#define FIELD(mask, n) (mask << (n) >> (1))\n__global__ void mask() {}\nvoid f() { mask< < <1, 1> > >(); }"
    )
    assert {edit.span.line for edit in first_fix(tmp_path, source, "expected an expression").edits} == {3}


@pytest.mark.parametrize(
    "above", ["ALIGNED(64)", "#ifdef SHARED\nextern\n#endif", '__device__ void f() { asm("ld.const.u32"); }']
)
def test_a_table_that_may_need_its_place(tmp_path, above):
    source = f"struct Row {{ const int *at; }};\n{above}\n__constant__ Row rows[] = {{{{(const int[]){{1, 2}}}}}};"
    assert safety(tmp_path, source, UNNAMED) == "review"


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        ("1920", "safe"),
        ("1920 * SCALE", "review"),
        ("0.5f", "review"),
        ("1e3", "review"),
        ("0x1e3", "safe"),
        ("0x7fffffff", "safe"),
        ("0x9E3779B9", "review"),
    ],
)
def test_braces_narrow_no_value_of_another_configuration(tmp_path, width, expected):
    assert safety(tmp_path, f"__constant__ int2 size = make_int2({width}, 1);", DYNAMIC) == expected


@pytest.mark.parametrize("overload", ["", "static int blocks(int);"])
def test_static_that_the_class_does_not_have_may_mean_something_else(tmp_path, overload):
    source = f"struct Tiling {{ int blocks(); {overload} }};\nstatic int Tiling::blocks() {{ return 4; }}"
    assert safety(tmp_path, source, "a storage class may not be specified here") == "review"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("10-6", "review"),
        ("2-k", "review"),
        ("231 - 1", "review"),
        ("2\uff0dk", "review"),
        ("total/\uff0acount", "review"),
        ("\uff082\uff09", "safe"),
    ],
)
def test_a_typeset_minus_may_stand_beside_an_exponent(tmp_path, value, expected):
    assert safety(tmp_path, f"double x = {value};".replace("-", "\u2212"), "unrecognized token") == expected


@pytest.mark.parametrize(("others", "expected"), [({}, "safe"), ({"b.h": "#define EXACT\u200b 1\n"}, "review")])
def test_an_invisible_character_that_a_name_has_elsewhere(tmp_path, others, expected):
    assert safety(tmp_path, "int n = EXACT\u200b;", "unrecognized token", others) == expected


@pytest.mark.parametrize(("parameters", "expected"), [("int both", "safe"), ("float x, float y", "review")])
def test_a_vectors_maker_that_the_project_has_too(tmp_path, parameters, expected):
    others = {"cpu.h": f"int2 make_int2({parameters});\n"}
    assert safety(tmp_path, "__constant__ int2 size = make_int2(2, 1);", DYNAMIC, others) == expected


def test_a_stand_in_for_builds_without_nvcc_keeps_the_old_name(tmp_path):
    others = {"cpu.h": "#if !defined(__CUDACC_VER_MAJOR__)\n#define cudaThreadExit() 0\n#endif\n"}
    source = "void f() { cudaThreadExit(); }"
    assert safety(tmp_path, source, 'identifier "cudaThreadExit" is undefined', others) == "review"


def test_a_character_that_the_compiler_took_may_be_meant(tmp_path):
    source = "#define ROWS X(size\uff08K\uff09)\n\n\n\nint\u00a0n;"
    assert safety(tmp_path, source, "unrecognized token") == "review"


def test_a_template_that_an_own_header_specializes(tmp_path):
    source = "Fixed most = std::numeric_limits<float>::max();"
    others = {"limits.h": "namespace std { template <> struct numeric_limits<Fixed> { int max(); }; }\n"}
    message = 'namespace "std" has no member "numeric_limits"'
    assert (safety(tmp_path, source, message), safety(tmp_path, source, message, others)) == ("safe", "review")


@pytest.mark.parametrize(("side", "expected"), [("__device__", "safe"), ("__host__ __device__", "review")])
def test_a_compound_literal_that_the_host_may_read(tmp_path, side, expected):
    source = "struct Row { const int *at; };\n__device__ Row rows[] = {{(const int[]){1, 2}}};"
    others = {"b.cuh": f"{side} int first() {{ return *rows[0].at; }}\n"}
    assert safety(tmp_path, source, UNNAMED, others) == expected


@pytest.mark.parametrize(
    ("source", "name", "others", "expected"),
    [
        ("float most = FLT_MAX;", "FLT_MAX", {"lib/b.cu": "float least = -FLT_MAX;\n"}, "safe"),
        ("float most = FLT_MAX;", "FLT_MAX", {"lib/b.cu": "#define FLT_MAX 1e9\n"}, "review"),
        ("#ifdef _WIN32\n#include <direct.h>\n#endif\nfloat most = FLT_MAX;", "FLT_MAX", {}, "safe"),
        ("int n;\n#define CUDA_HASH\nfloat most = FLT_MAX;", "FLT_MAX", {}, "safe"),
        ("int n;\n#define __STDC_WANT_IEC_60559_TYPES_EXT__\nfloat most = FLT_MAX;", "FLT_MAX", {}, "review"),
        ("int n;\n#define SWAP(a, b) a\n#undef SWAP\ncurandState state;", "curandState", {}, "safe"),
        ("int n;\n#undef SWAP\ncurandState state;", "curandState", {}, "review"),
        ("int n;\n#define CURAND_FAST 1\ncurandState state;", "curandState", {}, "review"),
        ('#ifdef _WIN32\n#include <direct.h>\n#endif\nint done = chdir("/");', "chdir", {}, "review"),
        ("using namespace std;\nvector<int> all;", "vector", {}, "safe"),
        ("using namespace std;\nusing namespace boost;\nvector<int> all;", "vector", {}, "review"),
        ("half one;", "half", {}, "safe"),
        ("int digits = DBL_DIG;", "DBL_DIG", {"real.h": "#if DBL_DIG > 9\n#endif\n"}, "review"),
        ("void f() { errno = cudaFree(0); }", "errno", {}, "review"),
        ("void f() { unlink(0); }", "unlink", {}, "review"),
        ('#if 0\n#include "shim.h"\n#endif\nuint32_t one;', "uint32_t", {"shim.h": "#include <stdint.h>\n"}, "review"),
        ("#ifdef MEX\n#include <mex.h>\n#endif\nint n = printf(0);", "printf", {}, "review"),
        ("__half h; void f(float a, float *y) { *y = __hfma(a, a, *y); }", "__half", {}, "review"),
        ("void f(__half a, __half *y) { *y = __hfma(a, __float2half(2), *y); }", "__half", {}, "safe"),
        ("float f(float x) { return __float2half(x); }", "__float2half", {}, "review"),
        ("__half f(float x) { return __float2half(x); }", "__float2half", {}, "safe"),
        ("using namespace std;\ncomplex<float> z;", "complex", {"z.h": "using cuda::std::complex;\n"}, "review"),
        ("int most = SIZE_MAX;", "SIZE_MAX", {}, "review"),
        ("int kIntMax;\nint most = INT_MAX;", "INT_MAX", {}, "review"),
        ("int status = R_OK;", "R_OK", {"status.h": '#define STATUSES X(R_OK, "ok")\n'}, "review"),
        ("template <class T> struct Pacer : T { void f() { usleep(1); } };", "usleep", {}, "review"),
        ("#ifdef TRACE\nfloat most = FLT_MAX;", "FLT_MAX", {}, "review"),
        ("#ifdef FP16\n#include <cuda_fp16.h>\n#endif\nfloat x = __half2float(1);", "__half2float", {}, "review"),
        ("#ifdef SDK_DOUBLE\n#endif\nuint32_t one;", "uint32_t", {}, "review"),
        ("#ifdef WIDE\n#endif\nuint32_t one;", "uint32_t", {"Makefile": "wide: FLAGS += -DWIDE\n"}, "safe"),
        ("#if SDK_VERSION > 2\n#endif\nuint32_t one;", "uint32_t", {"Makefile": "SDK_VERSION = 3\n"}, "review"),
        ("#if __has_include(<span>) && SDK_DOUBLE\n#endif\nuint32_t one;", "uint32_t", {}, "review"),
        ("#if defined(__has_include) && __has_include(<span>)\n#endif\nuint32_t one;", "uint32_t", {}, "safe"),
        ("float f(float (*urand)()) { return urand() + rand(); }", "rand", {}, "review"),
        ("float f() { auto frand = [] { return 1.f; }; return frand() + rand(); }", "rand", {}, "review"),
        ("int f(int operand) { return operand + rand(); }", "rand", {}, "safe"),
        ("void f(char *to, char *text) { cudaMalloc((void **)&to, 4); strcpy(to, text); }", "strcpy", {}, "review"),
        ("void f(char *d_text, int n) { fgets(d_text, n, stdin); }", "fgets", {}, "review"),
        ("void f(char *to, char *text) { cudaMallocHost(&to, 4); strcpy(to, text); }", "strcpy", {}, "safe"),
        ('void f(Log &log) { log.puts("a"); puts("b"); }', "puts", {}, "review"),
        ("#define NEW (CUDA_VERSION > 9)\n#if NEW\n#endif\nuint32_t one;", "uint32_t", {}, "review"),
        ("#ifndef TILE\n#define TILE 8\n#endif\n#ifdef DEBUG\n#endif\nuint32_t one;", "uint32_t", {}, "safe"),
        ("#ifdef DEBUG\nvoid f() { TRACE(); }\n#endif\n#define TRACE() puts(0)", "puts", {}, "review"),
        ("void f() { TRACE(); }\n#define TRACE() puts(0)", "puts", {}, "safe"),
        ("void f(unsigned packed) { __half low = packed & 0xffff; }", "__half", {}, "review"),
        ("__host__ __device__ float f() { return CUDART_INF_F; }", "CUDART_INF_F", {}, "review"),
        ("__device__ float f() { return CUDART_INF_F; }", "CUDART_INF_F", {}, "safe"),
        ("__host__ __device__ int f() { return rand(); }", "rand", {}, "review"),
        ("__global__ void k(uint32_t n) { printf(0); }", "printf", {}, "safe"),
        ("void f(float x) { assert(x < FLT_MAX); }", "FLT_MAX", {}, "review"),
        ("#ifdef DEBUG\n#define TRACE(x) x\n#endif\nvoid f() { TRACE(FLT_MAX); }", "FLT_MAX", {}, "review"),
        ("#if CUDA_VERSION >= 11000\n#endif\nuint32_t one;", "uint32_t", {}, "review"),
        ("#include <cuda.h>\n#if CUDA_VERSION >= 11000\n#endif\nuint32_t one;", "uint32_t", {}, "safe"),
        ("#if CUDART_VERSION >= 11000 && __CUDACC_VER_MAJOR__\n#endif\nuint32_t one;", "uint32_t", {}, "safe"),
        ("#if __BYTE_ORDER == __BIG_ENDIAN\n#endif\nuint32_t one;", "uint32_t", {}, "review"),
        ("using namespace std;\nthrust::minstd_rand a;\nminstd_rand b;", "minstd_rand", {}, "review"),
        ("#if 0\n#include <cfloat>\n#endif\nfloat most = FLT_MAX;", "FLT_MAX", {}, "review"),
        ("void f(int n) { while (n && !abort) n--; }", "abort", {}, "review"),
        ("void f(int n) { abort(); }", "abort", {}, "safe"),
        ("using namespace std;\nint f() { if (fixed) return 0; }", "fixed", {}, "review"),
        ("using namespace std;\nvoid f() { cout << 1; }", "cout", {}, "safe"),
        ("using namespace std;\nvoid f(const string &name);", "string", {}, "safe"),
        ("void f() { show(0.5, stderr); }", "stderr", {}, "review"),
        ('void f() { fprintf(stderr, "a"); }', "stderr", {}, "safe"),
        ("using namespace std;\nauto low = numeric_limits<__half>::lowest();", "numeric_limits", {}, "review"),
        ("#if 0\n#include <mma.h>\n#endif\nfloat x = __half2float(1);", "__half2float", {}, "review"),
        ("#if _POSIX_MEMLOCK_RANGE > 0\n#endif\nuint32_t one;", "uint32_t", {}, "review"),
        ("bool f(int type) { return type == CU_MEMORYTYPE_UNIFIED; }", "CU_MEMORYTYPE_UNIFIED", {}, "review"),
        ("void cuCheck(int);\nint type = CU_MEMORYTYPE_UNIFIED;", "CU_MEMORYTYPE_UNIFIED", {}, "review"),
        ("void f(int n) { cuDeviceGetCount(&n); }", "cuDeviceGetCount", {}, "review"),
        ("bool f() { return cuInit(0) == CUDA_ERROR_NO_DEVICE; }", "CUDA_ERROR_NO_DEVICE", {}, "safe"),
        ("#include <half.hpp>\nhalf one;", "half", {}, "review"),
        ("#include <stdio.h>\n#include <vector>\n#include <cuda_runtime.h>\nhalf one;", "half", {}, "safe"),
        ("float f(__half h) { return __half2float(h); }", "__half2float", {}, "safe"),
        ("float f(__half h, uint16_t bits) { return __half2float(bits); }", "__half2float", {}, "review"),
        ("unsigned f(float x) { return __float2half_rn(x); }", "__float2half_rn", {}, "review"),
        ("void f(int *p) { memset(p, 0, 4); }", "memset", {}, "review"),
        ("#define N 4\nvoid f() { int p[N]; memset(p, 0, N * sizeof(int)); }", "memset", {}, "safe"),
        ("int f(char **argv) { return strcmp(argv[1], argv[2]); }", "strcmp", {}, "safe"),
        ("void f(int *p) { cudaMalloc(&p, 4); memset(p, 0, 4); }", "memset", {}, "review"),
        ("float f(__half h, unsigned half) { return __half2float(half >> 16); }", "__half2float", {}, "review"),
        (
            "float f(__half *h) { return __half2float(__hneg(*h)) + __half2float(h[1]); }",
            "__half2float",
            {},
            "safe",
        ),
        ("void f(int *p) { cudaFree(0); free(p); }", "free", {}, "review"),
        ("void f(float x) { unsigned low = __float2half(x); }", "__float2half", {}, "review"),
        ("unsigned f(float x) { return __float2half(x); }", "__float2half", {}, "review"),
        ("void f(__half *out, int i) { out[i] = __float2half(1); }", "__float2half", {}, "safe"),
        ("#ifdef W\n#define IF(x) x\n#endif\nstruct Layer { IF(curandState s;) };", "curandState", {}, "review"),
        ("#define ALWAYS(x) x\nstruct Layer { ALWAYS(curandState s;) };", "curandState", {}, "safe"),
        ("int f() { return errno; }", "errno", {}, "review"),
        ("void f(float x) { assert(x < 1); }", "assert", {}, "safe"),
        ("int halve(int);\nint two = half(4);", "half", {}, "review"),
        ("float noise();\nfloat x = rand();", "rand", {}, "safe"),
        ("float frand();\nfloat x = rand();", "rand", {}, "review"),
        ("#ifdef EXR\n#include <Imath/half.h>\n#endif\nhalf one;", "half", {}, "review"),
    ],
)
def test_only_a_name_with_one_meaning_gets_its_include(tmp_path, source, name, others, expected):
    assert safety(tmp_path, source, f'identifier "{name}" is undefined', others) == expected


@pytest.mark.parametrize(("character", "expected"), [("\u00a0<", "safe"), ("\uff1c", "review"), ("\u2264", "review")])
def test_a_sign_of_a_formula_is_no_certain_code(tmp_path, character, expected):
    assert safety(tmp_path, f"bool f(int n) {{ return n {character} 4; }}", "unrecognized token") == expected


@pytest.mark.parametrize(("name", "expected"), [("a.cu", "safe"), ("a.cuh", "review")])
def test_a_definition_that_loses_static_in_a_header(tmp_path, name, expected):
    source = "struct Pool { static int count; };\nstatic int Pool::count = 0;"
    assert safety(tmp_path, source, "a storage class may not be specified here", name=name) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("\u201ca\u201d << n << \u201cb\u201d", "safe"), ("\u201cuse \u201c<<\u201d to shift\u201d", "review")],
)
def test_quotes_that_open_and_close_in_turn(tmp_path, text, expected):
    assert safety(tmp_path, f"void f() {{ out << {text}; }}", "unrecognized token") == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("a +\u00a0b", "safe"), ("- -\u00a0a", "review"), ("+ + a +\u00a0b", "review")]
)
def test_signs_that_a_pdf_has_set_apart(tmp_path, text, expected):
    assert safety(tmp_path, f"int f(int a, int b) {{ return {text}; }}", "unrecognized token") == expected


def test_a_macro_for_a_launchs_configuration_stays(tmp_path):
    source = "#define TILES(n, s) <<<(n) >> (s), 32>>>\n__global__ void k() {}\nvoid f() { k<<1, 1>>(); }"
    fix = first_fix(tmp_path, source, "expression must have integral or unscoped enum type")
    assert {edit.span.line for edit in fix.edits} == {3}


@pytest.mark.parametrize(
    ("source", "name", "header", "expected"),
    [
        ("namespace n { uint32_t one; }", "uint32_t", "<cstdint>", "safe"),
        ("uint32_t one(void) { return 1u << 0; }", "uint32_t", "<stdint.h>", "safe"),
        ("#define MOST FLT_MAX", "FLT_MAX", "<float.h>", "review"),
        ("using namespace std;\ninline void show() { cout << 1; }", "cout", "<iostream>", "review"),
        ("inline void check() { assert(1); }", "assert", "<assert.h>", "review"),
    ],
)
def test_an_include_in_a_header_is_safe_where_each_includer_needs_it(tmp_path, source, name, header, expected):
    fix = first_fix(tmp_path, source, f'identifier "{name}" is undefined', name="a.h")
    assert (fix.description, fix.safety) == (f"include {header}", expected)


def test_rows_are_not_hoisted_into_a_comment(tmp_path):
    source = (
        "struct Row { const int *at; }; /* The rows\n// below. */\n__device__ Row rows[] = {{(const int[]){1, 2}}};"
    )
    assert {edit.span.line for edit in first_fix(tmp_path, source, UNNAMED).edits} == {3}


def test_a_row_that_names_its_table_has_to_keep_its_meaning(tmp_path):
    source = "struct Row { const Row *const *next; };\n__device__ Row rows[] = {{(const Row *const[]){&rows[0]}}};"
    assert "the moved text means the same in its new place" in first_fix(tmp_path, source, UNNAMED).claims


def test_a_wrapper_of_the_new_name_is_not_made_to_call_itself(tmp_path):
    source = "int __wrap_cudaDeviceReset() { return cudaThreadExit(); }"
    assert safety(tmp_path, source, 'identifier "cudaThreadExit" is undefined') == "advice"


def test_an_old_name_may_be_a_slip_for_an_own_one(tmp_path):
    source = "void CudaThreadExit();\nvoid f() { cudaThreadExit(); }"
    assert safety(tmp_path, source, 'identifier "cudaThreadExit" is undefined') == "review"


def test_a_member_that_two_files_define_with_static(tmp_path):
    source = "struct Tiling { static int size(); };\nstatic inline int Tiling::size() { return 4; }"
    others = {"b.cu": "static inline int Tiling::size() { return 8; }\n"}
    assert safety(tmp_path, source, "a storage class may not be specified here", others) == "review"


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        ("__global__ void k();", "review"),
        ("#define HD __host__", "safe"),
        ("#define REAL float", "review"),
        ("#define ALIGN __align__(16)", "review"),
    ],
)
def test_a_host_source_whose_kernel_is_skipped_may_be_meant_for_nvcc(tmp_path, inside, expected):
    (tmp_path / "k.h").write_text(f"#ifdef __CUDACC__\n{inside}\n#endif\n")
    (tmp_path / "a.cpp").write_text('#include "k.h"\nfloat most = FLT_MAX;\n')
    output = b"a.cpp:2:14: error: 'FLT_MAX' was not declared in this scope\n"
    (finding,) = explain([Build(parse_output(output), Project(tmp_path), tmp_path)])
    assert finding.fixes[0].safety == expected


@pytest.mark.parametrize("configuration", ["n >> (n + 1), 32", "n >> (lg(32)), 32", "1, n >> (n + 1)"])
def test_a_shift_inside_a_launchs_configuration_does_not_close_it(tmp_path, configuration):
    source = f"void f(int n) {{ k<<<{configuration}>>(n); }}"
    fix = first_fix(tmp_path, source, 'expected a ">>>"')
    assert [it.span.start for it in fix.edits if it.text == ">>>"] == [source.rindex(">>")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\u7ed3\u679c\uff1a%d\\n", "safe"),
        ("\u7ed3\u679c\uff05d\\n", "review"),
        ("%d\uff0c%d\\n", "review"),
        ("\uff11\uff12\\n", "review"),
        ("\u7ed3\u679c\u3001n", "review"),
        ("input\u3002txt\\n", "review"),
        ("\u7ed3\u679c%5\uff0e2f\\n", "review"),
        ("\u7ed3\u679c%\uff44\\n", "review"),
        ("\u7ed3\u679c%d%%\uff01\\n", "safe"),
        ("\u4e0a\u201d\uff0c\u201c\u4e0b", "review"),
    ],
)
def test_wide_punctuation_belongs_in_a_chinese_message(tmp_path, text, expected):
    assert safety(tmp_path, f'int n = printf("{text}")\uff1b', "unrecognized token") == expected


@pytest.mark.parametrize(
    ("taker", "expected"),
    [("fprintf(stderr,", "safe"), ("(cout << n <<", "safe"), ("sscanf(line,", "review"), ("strcmp(line,", "review")],
)
def test_only_what_is_printed_is_a_message(tmp_path, taker, expected):
    assert safety(tmp_path, f'auto n = {taker} "\u5bbd\uff0c%d")\uff1b', "unrecognized token") == expected


def test_three_brackets_for_a_shift_are_no_launch(tmp_path):
    (tmp_path / "a.cu").write_text("int turn(int x, int r) { return (x <<< r) | (x >> (32 - r)); }")
    (finding,) = explain(
        [Build(parse_output(b"a.cu(1): error: expected an expression\n"), Project(tmp_path), tmp_path)]
    )
    assert finding.rule != "malformed-launch"


@pytest.mark.parametrize(
    ("definition", "others", "expected"),
    [
        ("static int Pool::count = 0;", {"b.cu": "int f() { return twice(Pool::count); }\n"}, "safe"),
        ("static int Pool::count;", {}, "review"),
        ("static int Pool::count = 0;", {"b.cu": "using P = Pool;\nint P::count = 4;\n"}, "review"),
        ("static int Pool::count = 0;", {"b.cu": "struct Q { static int count; };\nint Q::count = 4;\n"}, "safe"),
        ("static int Pool::count = 0;", {"b.cu": "SETTING(Pool, count, 64)\n"}, "review"),
        ("static int Pool::count = 0;", {"test.cu": '#include "a.cu"\n'}, "review"),
    ],
)
def test_a_member_that_may_have_another_definition(tmp_path, definition, others, expected):
    source = f"struct Pool {{ static int count; }};\n{definition}"
    assert safety(tmp_path, source, "a storage class may not be specified here", others) == expected


@pytest.mark.parametrize(
    "source",
    [
        "__host__ __device__ void wait() { cudaThreadSynchronize(); }",
        "void reverse(int *v) { v[threadIdx.x] = 0; cudaThreadSynchronize(); }",
        "void k();\nvoid f() { k<<<1, 1>>>(); }\nvoid k() { cudaThreadSynchronize(); }",
        "#define WAIT() cudaThreadSynchronize()\n#define BARRIER WAIT()\n__global__ void k() { BARRIER; }",
        "#define OLD (CUDA_VERSION < 4000)\nvoid wait() {\n#if OLD\ncudaThreadSynchronize(); }",
        "void wait() {\n#if NEW\ncudaDeviceSynchronize();\n#else\ncudaThreadSynchronize(); }",
    ],
)
def test_an_old_name_in_a_place_that_suggests_another_repair(tmp_path, source):
    assert safety(tmp_path, source, 'identifier "cudaThreadSynchronize" is undefined') == "review"


@pytest.mark.parametrize(
    ("table", "user", "expected"),
    [
        ("Row rows[] = {{(const int[]){1, 2}}}", "__global__ void k(int *x) { *x = rows[0].at[1]; }", "safe"),
        ("Row rows[] = {{(const int[]){1, 2}}}", "__global__ void k(Best *x) { x->best = rows[0].at; }", "review"),
        ("Row rows[] = {{(const int[]){1, 2}}}", "__device__ int2 f() { return *(int2 *)rows[0].at; }", "review"),
        ("Row rows[] = {{(const int[]){1, 2}}}", "__device__ long f() { return *(long *)rows[0].at; }", "review"),
        ("Row rows[] = {{(const int[]){1, 2}}}", "__global__ void k(Row *best) { *best = rows[0]; }", "review"),
        ("Row rows[] = {{(const int[]){1, 2}}}", "__device__ const int *f() { return rows[0].at; }", "review"),
        ("Row rows[] = {{(const int[]){1, 2}}}", "__device__ int f() { return rows[0].at[1]; }", "safe"),
        ("const int *rows[] = {(const int[]){1, 2}}", "__global__ void k(Row *x) { x->at = rows[0]; }", "review"),
        ("const int *rows[] = {(const int[]){1, 2}}", "__global__ void k(const int **x) { *x = rows[0]; }", "review"),
    ],
)
def test_a_row_that_a_kernel_may_hand_to_the_host(tmp_path, table, user, expected):
    source = f"struct Row {{ const int *at; }};\n__device__ {table}; {user}"
    assert safety(tmp_path, source, UNNAMED) == expected


@pytest.mark.parametrize(
    ("literal", "expected"),
    [
        ("\u201cok\u201d", "safe"),
        ("\u201cdone\\n\u201d", "safe"),
        ("\u201cfrom the CPUn\u201d", "review"),
        ("\u201c%dt\u201d", "review"),
        ("\u201cTest\\tPASSEDn\u201d", "review"),
        ("\u201c%d\\n\u201d", "safe"),
        ("\u201c%dn\u201d", "review"),
        ("\u20180\u2019", "review"),
    ],
)
def test_a_pasted_literal_that_may_have_lost_a_backslash(tmp_path, literal, expected):
    assert safety(tmp_path, f"auto text = {literal};", "unrecognized token") == expected


def test_a_pasted_character_that_a_directive_keeps(tmp_path):
    others = {"real.h": "#ifdef DOUBLE\u200b\n#endif\n"}
    assert safety(tmp_path, '#include "real.h"\nint\u00a0n;', "unrecognized token", others) == "review"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("g(n)", "safe"),
        ("do { g(n); } while (n)", "safe"),
        ("for (int i = 0; i < g(n); i++)", "review"),
        ("g(1); while (g(n))", "review"),
        ("if (n) { g(1); } while (g(n))", "review"),
        ("if (n) g(1); else", "review"),
    ],
)
def test_a_wide_semicolon_that_would_be_a_body(tmp_path, statement, expected):
    assert safety(tmp_path, f"void f(int n) {{ {statement}\uff1b g(0); }}", "unrecognized token") == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("int sum = 0\uff1b", "safe"),
        ("int n = 1\uff1b\nint sum = 0\uff1b", "safe"),
        ("int n = max(a\uff0c b);\nint sum = 0\uff1b", "safe"),
        ("int n = CHECK([] { return 1\uff1b }());\nint sum = 0\uff1b", "review"),
        ("#define TILE\uff08WARP\uff09", "review"),
        ("/* a *\u200b/ int b; /* c */ int sum = 0\uff1b", "review"),
        ("int mean = total/\u200b*count;", "review"),
        ("int mean = total/\u200bcount;", "safe"),
        ("#define TILE 16\uff1b\nint width = TILE + 2;", "review"),
        ("int sizes[] = {1\uff0c 24};", "safe"),
        ("float weights[] = {0\uff0c5};", "review"),
        ("void f() { k<<<1\uff0c256>>>(); }", "safe"),
        ("void f() { k<<<1\uff0c024, 32>>>(); }", "review"),
        ("int sizes[] = {1\uff0c024};", "review"),
        ("int sizes[] = {10\uff0c 000};", "review"),
        ("void f() { k<<<1\uff0c 256, 0>>>(); }", "safe"),
        ("/* a \uff0a\uff0f int b; /* c */ int sum = 0\uff1b", "review"),
    ],
)
def test_wide_punctuation_after_a_number(tmp_path, source, expected):
    assert safety(tmp_path, source, "user-defined literal operator not found") == expected


def test_an_include_goes_below_a_comment_that_starts_on_the_last_ones_line(tmp_path):
    source = "#include <cstdio> /* for\n printf */\nfloat most = FLT_MAX;"
    (edit,) = first_fix(tmp_path, source, 'identifier "FLT_MAX" is undefined').edits
    assert edit.start == source.index("*/") + 2


def test_a_wrapper_for_the_linker_is_not_made_to_call_itself(tmp_path):
    source = "int __wrap_cudaDeviceSynchronize();\nint drain() { return cudaThreadSynchronize(); }"
    assert safety(tmp_path, source, 'identifier "cudaThreadSynchronize" is undefined') == "review"


def test_a_member_that_its_class_declares_beside_another(tmp_path):
    source = "struct Pool { static int used, most; };\nstatic int Pool::used = 0;"
    assert safety(tmp_path, source, "a storage class may not be specified here") == "safe"


@pytest.mark.parametrize(
    ("rest", "is_head"), [(" { g(0); }", True), (" g(0);", True), ("\n    g(0);", True), ("\n  g(0);", False)]
)
def test_a_wide_semicolon_after_a_macro_that_may_be_a_loops_head(tmp_path, rest, is_head):
    fix = first_fix(tmp_path, f"void f(int n) {{\n  REPEAT(n)\uff1b{rest} }}", "unrecognized token")
    assert ("before its body" in " ".join(fix.assumptions)) == is_head


@pytest.mark.parametrize(("use", "expected"), [("TEXT(TITLE)", "review"), ("0", "safe")])
def test_a_macros_body_that_becomes_a_string(tmp_path, use, expected):
    source = f"#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\n#define TITLE a\u3000b\nauto\u3000title = {use};"
    assert safety(tmp_path, source, "unrecognized token") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("Row row = rows[0]; return row.at[1];", "safe"),
        ("const Row &row = rows[0]; return row.at ? *(row.at + 1) : 0;", "safe"),
        ("const int *at = rows[0].at; return *at++;", "safe"),
        ("auto row = &rows[0]; return row->at[0] + sizeof rows;", "safe"),
        ("return first(rows[0].at);", "safe"),
        ("return wide(rows[0].at);", "review"),
        ("return __ldg(rows[0].at);", "review"),
        ("auto [at] = rows[0]; return *at;", "review"),
        ("return (const long &)rows[0].at[0];", "review"),
        ("const int &one = rows[0].at[0]; return one;", "safe"),
        ("const int &one = rows[0].at[0]; return (const long &)one;", "review"),
        ("static const int *kept = rows[0].at; return 0;", "review"),
    ],
)
def test_a_rows_pointer_is_followed_to_the_numbers_that_it_reads(tmp_path, code, expected):
    source = "struct Row { const int *at; };\n__device__ int first(const int *p) { return *p; }\n"
    source += "__device__ long wide(const int *p) { return *(long *)p; }\n"
    source += f"__device__ Row rows[] = {{{{(const int[]){{1, 2}}}}}}; __device__ int f() {{ {code} }}"
    assert safety(tmp_path, source, UNNAMED) == expected


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("auto most = std::numeric_limits<std::uint32_t>::max();", "numeric_limits", "safe"),
        ("auto most = std::numeric_limits<Fixed>::max();", "numeric_limits", "review"),
        ("template <class T> T most() { return std::numeric_limits<T>::max(); }", "numeric_limits", "review"),
        ("void f(int *a) { int b[2]; cudaMalloc(&a, 8); std::iota(b, b + 2, 0); }", "iota", "safe"),
        ("void f(std::vector<int> &v, int n) { std::iota(v.begin(), v.begin() + n, 0); }", "iota", "safe"),
        ("void f(thrust::device_vector<int> v) { std::iota(v.data().get(), 0, 0); }", "iota", "review"),
        ("cuda::std::array<int, 2> a;\nstd::array<int, 2> b;", "array", "review"),
        ("struct S { std::bitset<8> b; __host__ __device__ int f(); };", "bitset", "review"),
        ("struct S { std::bitset<8> b; };", "bitset", "safe"),
        ("void f(thrust::device_vector<int> v) { std::reduce(v.begin(), v.end()); }", "reduce", "review"),
        ("void f(std::vector<int> v) { std::sort(v.begin(), v.end(), [] __device__() {}); }", "sort", "review"),
        ("void f(int b[2]) { std::iota(b, b + 2, 0); }", "iota", "review"),
        ("typedef int *Keys;\nvoid f(Keys b) { std::iota(b, b + 2, 0); }", "iota", "review"),
        ("void f(std::vector<int *> &v) { std::iota(v[0], v[0] + 2, 0); }", "iota", "review"),
        ("void f(thrust::device_vector<int> v) { std::sort(thrust::raw_pointer_cast(&v[0]), 0); }", "sort", "review"),
        ("void f(int *a) { cudaMalloc((void **)&a, 8); std::iota(a, a + 2, 0); }", "iota", "review"),
        ("struct B { B() { cudaMalloc(); } };\nvoid f(B b) { std::iota(b.begin(), b.end(), 0); }", "iota", "review"),
        ("int *g() { cudaMalloc(0, 8); }\nvoid f() { int *a = g(); std::iota(a, a + 2, 0); }", "iota", "review"),
        ("void f(int *d_keys) { std::iota(d_keys, d_keys + 2, 0); }", "iota", "review"),
    ],
)
def test_the_hosts_library_with_what_it_cannot_work_on(tmp_path, source, name, expected):
    assert safety(tmp_path, source, f'namespace "std" has no member "{name}"') == expected


@pytest.mark.parametrize(
    ("literal", "expected"),
    [
        ("\u2018a\u2019", "safe"),
        ("'/0'", "review"),
        ("\u2018, \u2019", "review"),
        ("'\u00a50'", "review"),
        ('"\u00a5a"', "review"),
    ],
)
def test_a_pasted_literal_that_is_no_single_character(tmp_path, literal, expected):
    assert safety(tmp_path, f"auto\u3000text = {literal};", "unrecognized token") == expected


@pytest.mark.parametrize(("rest", "expected"), [(";", "safe"), (" { return 256; }", "review")])
def test_a_member_that_another_class_of_its_name_defines(tmp_path, rest, expected):
    source = "struct Launch { static int threads(); };\nstatic int Launch::threads() { return 64; }"
    others = {"b.cu": f"struct Launch {{ static int threads(){rest} }};\n"}
    assert safety(tmp_path, source, "a storage class may not be specified here", others) == expected


@pytest.mark.parametrize(
    ("body", "may_end"),
    [
        ("if (n) n++\uff0c\nn--;", True),
        ("if (n) n++\uff0c n--;", True),
        ("int a = 1\uff0c\nb = 2;", True),
        ("int a = 1\uff0c n = 2;", True),
        ("if (n) g(n\uff0c\nn);", False),
        ("if (n) k<<<n\uff0c n>>>();", False),
    ],
)
def test_a_wide_comma_where_a_statement_could_end(tmp_path, body, may_end):
    fix = first_fix(tmp_path, f"void f(int n) {{ {body} }}", "unrecognized token")
    assert ("to end a statement" in " ".join(fix.assumptions)) == may_end


@pytest.mark.parametrize(
    ("body", "expected"),
    [("Base\uff1astep();", "review"), ("Base\uff1a\uff1astep();", "safe"), ("g(n ? n\uff1a 1);", "safe")],
)
def test_a_wide_colon_that_would_make_a_label(tmp_path, body, expected):
    assert safety(tmp_path, f"void f(int n) {{ {body} }}", "unrecognized token") == expected


@pytest.mark.parametrize(("above", "expected"), [("#define WIDE\u200b1", "review"), ("#define WIDE \u200b1", "safe")])
def test_an_invisible_character_between_a_directives_words(tmp_path, above, expected):
    assert safety(tmp_path, f"{above}\nint\u00a0n;", "unrecognized token") == expected


@pytest.mark.parametrize(
    "source",
    [
        "struct A { int n; }\uff1b",
        "struct A { public\uff1a int n\uff1b };",
        "void f(int a\uff0c int b) { for (int i = 0\uff1b i < a\uff1b i++) { g(a\uff0c b)\uff1b } }",
        "__global__ void k(int *x) { *x = 1\uff1b }",
    ],
)
def test_wide_punctuation_where_the_grammar_needs_it(tmp_path, source):
    assert safety(tmp_path, source, "unrecognized token") == "safe"


def test_a_forced_inline_member_may_stand_in_a_header(tmp_path):
    source = "struct Tile { static int size(); };\nstatic __forceinline__ int Tile::size() { return 4; }"
    assert safety(tmp_path, source, "a storage class may not be specified here", name="a.cuh") == "safe"


@pytest.mark.parametrize(("rest", "goes_on"), [("\n- n;", True), ("\n    g();", True), ("\n++n;", False)])
def test_a_wide_semicolon_before_the_rest_of_its_statement(tmp_path, rest, goes_on):
    fix = first_fix(tmp_path, f"void f(int n) {{\nn = 1\uff1b{rest} }}", "unrecognized token")
    assert ("to end a statement" in " ".join(fix.assumptions)) == goes_on


@pytest.mark.parametrize(
    "above", ["// up\u2028n++;", 'auto s = "&lt;";', "#if 0\n\uff03else\n#endif", "#ifdef PRO\ufb01LE\n#endif"]
)
def test_a_character_of_the_same_paste_that_no_error_shows(tmp_path, above):
    assert safety(tmp_path, f"{above}\nint\u00a0n;", "unrecognized token") == "review"


def test_an_old_name_that_the_compiler_took_may_be_a_librarys(tmp_path):
    source = "void f() { cudaThreadExit(); }\nvoid g() { cudaThreadSynchronize(); }"
    assert safety(tmp_path, source, 'identifier "cudaThreadSynchronize" is undefined') == "review"


def test_a_static_local_that_may_mean_a_parameter(tmp_path):
    source = "float scale = 1;\n__global__ void k(float *x, float scale_) { static float s = scale; *x *= s; }"
    message = "dynamic initialization is not supported for a function-scope static __device__ variable"
    assert "not a parameter" in first_fix(tmp_path, source, message).text


@pytest.mark.parametrize(("rest", "expected"), [("(v, v + 2, 1)", "safe"), (" << 1", "review")])
def test_an_algorithm_that_is_not_called(tmp_path, rest, expected):
    source = f"void f() {{ int v[2] = {{}}; std::count{rest}; }}"
    assert safety(tmp_path, source, 'namespace "std" has no member "count"') == expected


@pytest.mark.parametrize(
    ("above", "expected"),
    [("const int n = 4;", "safe"), ("inline Context context;", "review"), ("int id = add();", "review")],
)
def test_iostream_below_an_object_that_may_print(tmp_path, above, expected):
    source = '#include "a.h"\nvoid f() { std::cout << 1; }'
    assert safety(tmp_path, source, 'namespace "std" has no member "cout"', {"a.h": above}) == expected

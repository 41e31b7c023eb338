"""What a change of flags costs: the GPUs that are lost, and what else the program may then mean."""

import json

import pytest
from folders import TESTS

from nvwrap.explain.logs import findings_of_log
from nvwrap.rules.build import Build
from nvwrap.rules.common.flags import relocatable_device_code
from nvwrap.rules.common.link_order import assumed_of_new_folder
from nvwrap.rules.common.targets import raise_target
from nvwrap.source.project import Project
from nvwrap.toolchain.command import Command
from nvwrap.toolchain.toolkit import Version


def first_fix(flags, error):
    log = f"/usr/local/cuda-13.0/bin/nvcc {flags} -c a.cu\nnvcc fatal   : {error}\n"
    return findings_of_log(log.encode(), root=TESTS)[0].fixes[0]


def gencode(*codes):
    return " ".join(f"-gencode=arch=compute_{code.partition('_')[2]},code={code}" for code in codes)


def edited(flags, fix):
    return " ".join(Command(flags.split(), TESTS).edited(fix.flags).args)


@pytest.mark.parametrize(
    ("before", "after", "lost", "kept"),
    [
        (("sm_70", "compute_70", "compute_100"), ("compute_75", "compute_100"), "Volta", "Turing"),
        (("sm_70", "sm_80"), ("sm_75", "sm_80"), "Volta", "Turing"),
        (("sm_70", "sm_75", "sm_80"), ("sm_75", "sm_80"), "Volta", "Turing"),
        (("compute_52", "sm_75"), ("compute_80", "sm_75"), "Pascal", "Ampere"),
        (("compute_60", "compute_75"), ("compute_75",), "Volta", "Turing"),
        (("sm_60", "sm_90"), ("sm_90",), "Pascal", "Volta"),
    ],
)
def test_dropping_a_target_keeps_the_later_gpus_that_it_served(before, after, lost, kept):
    fix = first_fix(gencode(*before), f"Unsupported gpu architecture 'compute_{before[0][-2:]}'")
    assert edited(gencode(*before), fix) == gencode(*after)
    assert lost in fix.text and kept not in fix.text


def test_raising_a_target_keeps_the_gpus_that_a_lower_ones_ptx_served():
    flags = gencode("compute_52", "sm_60", "sm_90")
    build = Build([], Project(TESTS), TESTS, Command(flags.split(), TESTS), version=Version(12, 4))
    assert edited(flags, raise_target(build, 70)) == gencode("compute_70", "sm_90")


@pytest.mark.parametrize(
    ("level", "flags"),
    [
        ("safe", "-fPIC -Wextra -fopenmp -fvisibility=hidden -ggdb -fsanitize=address,undefined -Wl,-z,now"),
        ("review", "-ffast-math -march=native -funsigned-char -fno-exceptions -Wp,-DX -fnew-in-gcc-20 -Wl,-Bstatic"),
        ("review", "-Wl,./libref.so.3 --coverage -g0"),
        ("safe", "-Wl,-rpath,/opt/lib -Wl,--gc-sections -Wl,-soname,libx.so.1"),
        ("review", "-Wl,--push-state,-static -Wl,-dn -Wl,-lm -Wl,-b,binary -Wl,libx.a -Wl,-z,now,-O3"),
        ("advice", "-fshort-enums -fshort-wchar -fpack-struct=2 -mlong-double-64"),
    ],
)
def test_a_host_flag_is_safe_only_if_known_to_be_harmless(level, flags):
    levels = {flag: first_fix(flag, f"Unknown option '{flag}'").safety for flag in flags.split()}
    assert levels == dict.fromkeys(flags.split(), level)


@pytest.mark.parametrize(("first", "second"), [("-rpath,lib", r"-rpath\,site"), ("-z,lazy", r"-z\,now")])
def test_a_linker_option_that_nvcc_would_put_after_another(first, second):
    flags = rf"-Wl,{first} '-Xcompiler=-Wl\,{second}'"
    assert "order of the linker's options" in first_fix(flags, f"Unknown option '-Wl,{first}'").text


@pytest.mark.parametrize(
    ("args", "assumed"),
    [
        ("a.cu", "whatever else your build"),
        ("a.cu twin.cu", "are meant to be one"),
        ("a.cu b.o", "are meant to be one"),
        ("-c a.cu", "nvcc -dlink"),
        ("tests.cu", "__CUDACC_RDC__"),
    ],
)
def test_what_relocatable_code_assumes(workspace, args, assumed):
    files = {
        "a.cu": "inline __device__ int step() { return 1; }",
        "twin.cu": "inline __device__ int step() { return 2; }",
        "tests.cu": "#ifdef __CUDACC_RDC__\n#endif\n",
    }
    root = workspace.write(files).root
    fix = relocatable_device_code(Build([], Project(root), root, Command(args.split(), root)))
    assert assumed in fix.assumptions[-1]


def test_a_layout_flag_that_nvcc_would_hand_on_by_itself():
    flags = "-forward-unknown-to-host-compiler '-O2 -fshort-enums'"
    assert first_fix(flags, "'2 -fshort-enums': expected a number").safety == "advice"


@pytest.mark.parametrize(
    ("flags", "word", "level"),
    [
        ("'-O3 -lineinfo'", "-O3 -lineinfo", "safe"),
        ("'-O3 -lineinfo' '-DA -DB'", "-O3 -lineinfo", "review"),
        ("'-O3 -I ~/include'", "-O3 -I ~/include", "review"),
        ("'-Wl,-rpath,$ORIGIN'", "-Wl,-rpath,$ORIGIN", "review"),
    ],
)
def test_quotes_that_may_hide_more(flags, word, level):
    assert first_fix(flags, f"Unknown option '{word}'").safety == level


@pytest.mark.parametrize(
    ("inputs", "level"),
    [("-lm -lcufft", "safe"), ("-lcufft_static", "review"), ("-lrepro", "review"), ("librepro.a", "review")],
)
def test_a_new_library_comes_before_the_others(tmp_path, inputs, level):
    assert level_of_cublas(tmp_path, inputs) == level


def test_a_library_that_a_build_file_leaves_out(tmp_path):
    (tmp_path / "Makefile").write_text("ifdef BLAS\nLIBS = -lcublas\nendif\n")
    assert level_of_cublas(tmp_path, "") == "review"


def test_a_fake_that_spells_the_name_as_the_header_does(tmp_path):
    (tmp_path / "fake.cpp").write_text("int cublasCreate(void **) { return 0; }\n")
    assert level_of_cublas(tmp_path, "") == "review"


def level_of_cublas(root, inputs):
    log = f"nvcc main.o {inputs}\n/usr/bin/ld: main.o: in function `main':\n"
    log += "main.cu:(.text+0x1): undefined reference to `cublasCreate_v2'\n"
    return findings_of_log(log.encode(), root=root)[0].fixes[0].safety


@pytest.mark.parametrize(
    ("flags", "file", "is_doubted"), [("", "libm.a", False), ("-Lfake", "libm.a", True), ("", "libcudart.a", True)]
)
def test_a_new_folder_comes_before_the_others(tmp_path, flags, file, is_doubted):
    (tmp_path / file).touch()
    command = Command(["main.o", *flags.split()], tmp_path)
    assumed = assumed_of_new_folder("cudart", command, Build([], Project(tmp_path), tmp_path, command))
    assert (assumed is not None) == is_doubted


@pytest.mark.parametrize(
    ("makefile", "is_doubted"),
    [("LIBS = -lcudart", False), ("mock/libcudart.a: mock.o", True), ("export LIBRARY_PATH = mock", True)],
)
def test_a_new_folder_beside_a_copy_that_the_build_makes(tmp_path, makefile, is_doubted):
    (tmp_path / "Makefile").write_text(makefile + "\n")
    command = Command(["main.o"], tmp_path)
    assumed = assumed_of_new_folder("cudart", command, Build([], Project(tmp_path), tmp_path, command))
    assert (assumed is not None) == is_doubted


@pytest.mark.parametrize(("output", "level"), [("libk.so.1", "safe"), ("app", "review")])
def test_a_shared_link_that_may_be_a_programs(tmp_path, output, level):
    log = f"nvcc -shared k.cu -o {output}\n/usr/bin/ld: /tmp/tmpxft_01-11_k.o: relocation R_X86_64_PC32 against "
    log += "symbol `x' can not be used when making a shared object; recompile with -fPIC\n"
    assert findings_of_log(log.encode(), root=tmp_path)[0].fixes[0].safety == level


@pytest.mark.parametrize(("folder", "level"), [("My Site", "safe"), ("Acme, Inc", "advice"), ("a $b", "review")])
def test_a_split_path_that_nvcc_would_change_even_in_quotes(workspace, folder, level):
    workspace.use().write({f"{folder}/a.h": "", "a.cu": ""}).nvwrap(*f"-I{folder}".split(), "-c", "a.cu", "-o", "a.o")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert finding["fixes"][0]["safety"] == level

"""Which build files hand a source to a program that may read it as text."""

import pytest

from nvwrap.patches.proof.unknown_commands import given_to_unknown_programs
from nvwrap.source.file import SourceFile

ORDINARY = """NVCC = $(CUDA)/bin/nvcc
SOURCES := $(wildcard src/*.cu) a.cu
ARCH := $(shell nvidia-smi --query-gpu=compute_cap | awk '{print $$1}')
app: $(SOURCES)
\t@mkdir -p $(dir $@)
\t$(EXEC) $(NVCC) -arch=$(ARCH) $^ -o $@ && echo built $^
plot.png: app
\t./app $(ARGS) | python3 plot.py $@
format:
\tclang-format -i $(SOURCES)
"""


@pytest.mark.parametrize(
    ("name", "text", "is_given"),
    [
        ("Makefile", ORDINARY, False),
        ("Makefile", "VERSION = $(shell cpp -dM a.cu)\n", True),
        ("Makefile", "a.spv: a.cu\n\t(echo '#version 450'; cat $^) >$@\n", True),
        ("Makefile", "ALL = a.cu\nLIST = $(ALL)\nlist:\n\t./tools/list $(LIST)\n", True),
        ("Makefile", "value = $(shell m4 $(1))\nTILE = $(call value,a.cu)\n", True),
        ("Makefile", "values:\n\tnvcc -E a.cu >$@\n", True),
        ("build.sh", 'set -e\nFILES="a.cu"\nnvcc $FILES -o app\n./app 4 | tee log\n', False),
        ("build.sh", "for f in a.cu; do\n  ruby list.rb $f\ndone\n", True),
        ("build.sh", 'echo "tile: $(cut -d= -f2 a.cu)"\n', True),
        ("build.sh", "while read type name; do\n  echo $name\ndone < a.cu\n", True),
        ("Makefile", "info:\n\tpython3 info.py --compiler $(NVCC) a.cu\n", True),
        ("Makefile", "info:\n\t$(PYTHON) info.py $(NVCC) a.cu\n", True),
        ("Makefile", "app:\n\tnvcc $(if $(N),-DN=$(N)) a.cu\n", False),
        ("Makefile", "a.o: a.cu\n\tccache nvcc -c $< -o $@\n", False),
        ("ci.yml", "paths:\n  - a.cu\nsteps:\n  - run: nvcc -c a.cu\n  - run: sed -i s/a/b/ Makefile\n", False),
        ("ci.yml", "steps:\n  - run: sed -i s/4/8/ a.cu\n", True),
        ("CMakeLists.txt", "set(ALL a.cu)\nadd_executable(app ${ALL})\nadd_test(NAME t COMMAND app)\n", False),
        ("CMakeLists.txt", "set(ALL a.cu)\ncheck_symbol_exists(WIDE ${ALL} IS_WIDE)\n", True),
        ("CMakeLists.txt", "function(embed from)\nfile(READ ${from} text)\nendfunction()\nembed(a.cu)\n", True),
        ("setup.py", "setup(sources=['a.cu'], description=open('README.md').read())\n", False),
        ("setup.py", "setup(sources=['a.cu'],\nversion=open('src/version.h').read())\n", False),
        ("setup.py", "for name in ['a.cu']:\n    text = open(name).read()\n", True),
        ("Makefile.am", "a.o: a.cu\n\t$(CUDA_COMPILER) -c $<\ntags:\n\tctags $$(find . -name a.cu)\n", False),
        ("setup.py", "tile = open('a.cu').read()\n", True),
    ],
)
def test_whether_a_source_is_given_to_one(tmp_path, name, text, is_given):
    texts = [text for _, text in given_to_unknown_programs([SourceFile(tmp_path / name, text.encode())])]
    assert any("a.cu" in it for it in texts) == is_given

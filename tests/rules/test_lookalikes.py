"""Characters that golden cases cannot hold, since those are also saved in cp932."""

from pathlib import Path

import pytest

from nvwrap.rules.characters._lookalikes import lookalikes_in
from nvwrap.rules.characters._second_readings import assumed_of_literals
from nvwrap.source.file import SourceFile


@pytest.mark.parametrize(
    ("pasted", "meant", "is_certain"),
    [
        ("\u00a0int\u200b a;", " int a;", True),
        ("a = b \u2013 c \u2212 d;", "a = b - c - d;", False),
        ("for (; i; i\u2013) a \u2013= \u20131;", "for (; i; i--) a -= -1;", False),
        ("a = b \uff0d c\uff1b", "a = b - c;", False),
        ("a = \u2013b;", "a = -b;", False),
        ("{ \u2013b; }", "{ --b; }", False),
        ("while (n\u2013 > 0)", "while (n-- > 0)", False),
        ("f(\u201ca \u2013 b\u00a0\u201d);", 'f("a \u2013 b\u00a0");', True),
        ("a = b & 0\u00d780;", "a = b & 0x80;", False),
        ("a = 0\u00d7FF;", "a = 0xFF;", False),
        ("a = 10\u00d780;", "a = 10*80;", False),
        ("n = a \u00d7 b;", "n = a * b;", False),
        ("a = \u00ad1;", "a = -1;", False),
        ("int thre\u00adshold;", "int threshold;", False),
        ("#if A\n#endif\n\u2013left;", "#if A\n#endif\n--left;", False),
        ("#define NEXT \u2013left", "#define NEXT -left", False),
        ("#define REST (n \u2013 k)", "#define REST (n - k)", False),
        ("f(\u201cuse \u201c\u201d here\u201d);", 'f("use "" here");', False),
        ("f(\u201ca\u201d, \u201c\u201d);", 'f("a", "");', True),
        ('f("a\u201d);', 'f("a");', True),
        ("if (a \u2264 1'000 \u00d7 b) c = '\"'\uff1b", "if (a <= 1'000 * b) c = '\"';", False),
    ],
)
def test_replacement(pasted, meant, is_certain):
    source = SourceFile(Path("a.cu"), pasted.encode())
    found = lookalikes_in(source)
    assert source.whole.edited(it.span.replace(it.meant) for it in found) == meant
    assert all(it.is_certain for it in found) == is_certain


@pytest.mark.parametrize(
    "text",
    ["// a\u00a0b", "/* \u201ca\n\u201d */", 'R"x(\u3000\n")x"', "L'\u2019'", "#error it\u2019s old", "int \u03b1;"],
)
def test_what_is_meant_stays(text):
    assert lookalikes_in(SourceFile(Path("a.cu"), text.encode())) == []


@pytest.mark.parametrize(
    ("text", "is_doubted"),
    [
        ("c == '\u2212'", True),
        ('{"a\u201d, \u201cb"}', True),
        ('f("pro\ufb01le");', True),
        ('puts("\u03b1"); // a \u2212 b', False),
    ],
)
def test_a_literal_that_was_pasted_too(text, is_doubted):
    assert bool(assumed_of_literals(SourceFile(Path("a.cu"), text.encode()))) == is_doubted

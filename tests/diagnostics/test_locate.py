import pytest

from nvwrap.diagnostics.locate import may_be_echo_of, source_range
from nvwrap.diagnostics.model import Diagnostic


def echoing(echo):
    """`@` stands before the token that the caret is under."""
    return Diagnostic("cudafe++", "error", "no", echo=echo.replace("@", ""), caret=echo.index("@"))


def with_mark(line, columns):
    return columns and f"{line[: columns[0]]}[{line[slice(*columns)]}]{line[columns[1] :]}"


@pytest.mark.parametrize(
    ("echo", "marked"),
    [
        ("x = @n + n;", "\tx   = /* n */ [n] + n; // n"),
        ("x = n + @n;", "x = n + [n];"),
        ("__attribute__((constant)) T @t = u;", "__constant__ T [t] = u;"),
        ("@__attribute__((device)) __attribute__((host)) int f();", "[__device__] __host__ int f();"),
        ("y = ((2)*(2)+@z);", "y = [SQ](2);"),
        ("y = ((2)*(2)) + @z + 16;", "y = SQ(2) + [z] + N;"),
        ("float a[16][@n];", "float a[N][[n]];"),
        ("@foo(x);", "[RENAMED](x);"),
        ("foo(@x);", "RENAMED([x]);"),
        ("p[1]=1+ @a", "p[1]=[ID](1+"),
        ("      ; p[0] = @a;", "p = NULL; p[0] = [a];"),
        ('f("\ufffd\ufffd", @a);', 'f("日本", [a]);'),
        ("k@<<<1, 1>>>();", "k[<<<]1, 1>>>();"),
    ],
)
def test_the_caret_is_carried_to_the_users_line(echo, marked):
    start = marked.index("[[") + 1 if "[[" in marked else marked.rindex("[")
    end = marked.index("]", start)
    line = marked[:start] + marked[start + 1 : end] + marked[end + 1 :]
    assert with_mark(line, source_range(echoing(echo), line)) == marked
    assert may_be_echo_of(echoing(echo), line)


@pytest.mark.parametrize(("echo", "line"), [("int a @b c;", "FIRST SECOND;"), ("x = @n;", "return 0;"), ("x @", "x")])
def test_no_column_where_it_is_in_doubt(echo, line):
    assert source_range(echoing(echo), line) is None


@pytest.mark.parametrize("line", ["", "}", "// x = n;", "float total = sum(values, count);"])
def test_another_line_is_told_from_the_quoted_one(line):
    assert not may_be_echo_of(echoing("x = @n + offset;"), line)


@pytest.mark.parametrize(
    ("tool", "message", "line", "marked"),
    [
        ("cudafe++", 'identifier "n" is undefined', 'f("n", n); // n', 'f("n", [n]); // n'),
        ("cudafe++", 'identifier "n" is undefined', "n + n", None),
        ("cudafe++", 'a value of type "Box" cannot be used', "Box b = 1;", None),
        ("gcc", "redefinition of ‘float ns::taps [16]’", "float ns::taps[16];", "float ns::[taps][16];"),
        ("gcc", "‘T<a::b, 2> Tex<1>::tex’ is static", "T<A, 2> Tex<1>::tex;", "T<A, 2> Tex<1>::[tex];"),
    ],
)
def test_without_a_caret_the_quoted_name_counts(tool, message, line, marked):
    assert with_mark(line, source_range(Diagnostic(tool, "error", message), line)) == marked


def test_a_table_on_one_line():
    rest = ", ".join(map(str, range(3000)))
    line = f"int t[] = {{N, {rest}, last}};"
    assert line[slice(*source_range(echoing(f"int t[] = {{16, {rest}, @last}};"), line))] == "last"

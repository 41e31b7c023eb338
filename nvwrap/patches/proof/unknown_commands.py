"""What a build file or a script hands to programs that may read a source as text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from nvwrap.buildfiles.reach import compiler_word
from nvwrap.buildfiles.reading import statements_of
from nvwrap.buildfiles.statements import Statement, feeding
from nvwrap.source.file import SourceFile
from nvwrap.source.project import is_build_file

# Any other program is doubted.
_INDIFFERENT = (
    r"(?i)(?:rm|del|mkdir|mkdir_p|rmdir|touch|cd|echo|printf|ls|wc|test|\[+|true|false|exit|set|export|source|chmod|ar"
    r"|ranlib|ld|link|strip|make|cmake|ninja|tar|zip|uname|which|dirname|basename|pwd|pkg-config|lipo"
    r"|\w*compiler|[ce]tags[\w-]*|cscope|doxygen|clang[-_](?:format|tidy)[-\d]*|cpplint|cppcheck|astyle"
    r"|for|done|fi|case|esac)"
)
_MAKE_FUNCTION = r"\w*(?:subst|dir|fix|name)|wildcard|filter|(?:if|or|and|strip|foreach) "
_BETWEEN_COMMANDS = rf"[;|`]|&&|\$\(shell\b|\$\$\(|\$\((?=[a-z][\w-]* )(?!{_MAKE_FUNCTION})"
_BEFORE_PROGRAM = r"(?:[\s@+({!-]|(?:if|then|else|do|while|RUN|sudo|time|xargs)\s|[\w-]+:\s|\w+=\S*\s)*"
_LAUNCHER = r"""["']?[$%@].*|.*(?:ccache|distcc|libtool|env|srun)"""
_FROM_A_FILE = r"\s<\s*[^\s<]"
_RUN_BY_MAKE = r"\$[({]shell\b|\$[({]file\s*<|^\s*\w+\s*!="
_ARGUMENT = {"make": r"(?<!\$)\$[({]?[1-9]", "shell": r"\$\{?[1-9@]"}
_CMAKE_READERS = (
    r"(?i)file\s*\(\s*(?!GLOB|MAKE_DIR|RELATIVE|TO_)|exec|add_custom_|add_test|configure_file|check_|try_"
    r"|cmake_language"
)
_SHELL_SUFFIXES = (".sh", ".bash", ".bat", ".cmd", ".ps1", ".yml", ".yaml", ".slurm", ".sbatch", ".pbs")
_OF_RUNNERS = ("dockerfile", "containerfile", "jenkinsfile", "justfile")
_OTHER_READERS = r"\b(?:xxd|bin2c|sed|awk|grep|perl|run_command|custom_target|genrule|fs\.read|CustomBuild|bindgen)\b"
_QUOTED_FILE = r"""\w\.\w+["']"""
_OPENING_LINE = r"(?mi)^(?!.*(?:readme|req|licen[cs]e)).*\b(?:open|read_text|read_to_string)\b.*"


def given_to_unknown_programs(sources: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, str]]:
    """The texts whose words may reach one, each with its file."""
    by_language: dict[str, list[SourceFile]] = defaultdict(list)
    for source in sources:
        if language := _language_of(source):
            by_language[language].append(source)
        else:
            yield from ((source, text) for text in _reading_parts(source))
    # Makefiles share their variables, as CMake's files do. Each script has its own.
    yield from _feeding(_runners, statements_of(by_language["make"], "make"))
    yield from _feeding(_cmake_readers, statements_of(by_language["cmake"], "cmake"))
    for script in by_language["shell"]:
        yield from _feeding(_runners, statements_of([script], "shell"))


def _reading_parts(source: SourceFile) -> list[str]:
    """Of a file in a language whose statements are not known."""
    is_program = source.text.startswith("#!") and not source.path.suffix
    if is_program or re.search(_OTHER_READERS, source.text):
        return [source.text]
    lines = re.findall(_OPENING_LINE, source.text)
    return lines if all(re.search(_QUOTED_FILE, it) for it in lines) else [source.text]


def _feeding(
    users_among: Callable[[Sequence[Statement]], Iterator[Statement]], statements: Sequence[Statement]
) -> list[tuple[SourceFile, str]]:
    return [(it.source, _words_of(it)) for it in feeding(users_among(statements), statements)]


def _language_of(source: SourceFile) -> str | None:
    if is_build_file(source.path.name):
        return "cmake" if "cmake" in source.path.name.lower() else "make"
    is_script = source.path.suffix.lower() in _SHELL_SUFFIXES or re.match(r"#!.*sh\b", source.text)
    return "shell" if is_script or source.path.name.lower().startswith(_OF_RUNNERS) else None


def _runners(statements: Sequence[Statement]) -> Iterator[Statement]:
    """With the rule whose prerequisites a recipe takes, and every call of a function that takes arguments."""
    compilers = [compiler_word(statements, of_host=of_host) for of_host in (False, True)]
    rule = None
    for statement in statements:
        if statement.language == "make" and not statement.variable and not statement.live.startswith("\t"):
            rule = statement
        runs = statement.is_command or statement.language == "shell" or re.search(_RUN_BY_MAKE, statement.live)
        if not runs or all(_is_known(it, compilers) for it in _commands_in(statement)):
            continue
        yield statement
        if rule and re.search(r"\$\(?[<^?+*]", statement.live):
            yield rule
        if re.search(_ARGUMENT[statement.language], statement.live):
            of_its_file = (it for it in statements if it.source is statement.source)
            yield from (it for it in of_its_file if not _compiles(it.live, compilers))


def _words_of(statement: Statement) -> str:
    """A script's line that starts with `echo` has no live text, and may still run a program."""
    return statement.live if statement.live.strip() else statement.text


def _commands_in(statement: Statement) -> list[str]:
    first, *others = re.split(_BETWEEN_COMMANDS, _words_of(statement).replace("\\\n", " "))
    is_assignment = statement.variable is not None and (statement.language == "shell" or not statement.is_command)
    return others if is_assignment and "!=" not in first else [first, *others]


def _is_known(command: str, compilers: Sequence[re.Pattern[str]]) -> bool:
    if re.search(_FROM_A_FILE, command):
        return False
    program, *arguments = re.sub(f"^{_BEFORE_PROGRAM}", "", command).split() or [""]
    may_be_launcher = re.fullmatch(_LAUNCHER, program) and arguments and not arguments[0].endswith((".py", ".sh"))
    if _compiles(command if may_be_launcher else program, compilers):
        return not re.search(r"(?<!-Xlinker)\s-(?:E|dM|fsyntax-only)\b", command)
    name = program.strip("$(){}\"'").rpartition("/")[2]
    only_lists = name == "find" and not any(it.startswith("-exec") for it in arguments)
    return not arguments or only_lists or re.fullmatch(_INDIFFERENT, name) is not None


def _compiles(command: str, compilers: Sequence[re.Pattern[str]]) -> bool:
    return any(word.search(f"{command} ") for word in compilers)


def _cmake_readers(statements: Sequence[Statement]) -> Iterator[Statement]:
    """With the calls of a function that hands its arguments to one."""
    readers = [it for it in statements if re.match(_CMAKE_READERS, it.live)]
    yield from readers
    taken = {name for it in feeding(readers, statements) for name in it.references}
    for statement in statements:
        defined = re.match(r"(?is)(?:function|macro)\s*\(\s*(\w+)(.*)\)", statement.live)
        if defined and not taken.isdisjoint([*defined[2].split(), "ARGN", "ARGV", "ARGV0", "ARGV1"]):
            yield from (it for it in statements if re.match(rf"(?i){defined[1]}\s*\(", it.live))

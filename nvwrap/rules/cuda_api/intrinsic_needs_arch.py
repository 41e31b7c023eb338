from __future__ import annotations

import re
from dataclasses import replace

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.common.includes import include_proposal
from nvwrap.rules.common.targets import capability, lowest_target, origin, raise_target
from nvwrap.rules.common.unknown_names import PHRASES, follow_ons, prefixes
from nvwrap.rules.common.wording import quoted
from nvwrap.rules.cuda_api._gated_names import emulates_half, gated
from nvwrap.rules.cuda_api._header_table import header_of
from nvwrap.rules.edits import at_file_scope, is_included
from nvwrap.rules.model import Finding, Label, advice
from nvwrap.rules.registry import rule
from nvwrap.source.file import Span
from nvwrap.source.paths import base_name
from nvwrap.toolchain.toolkit import Version

_FRAGMENTS = (
    (r"bfloat16", "bfloat16", 80), (r"\btf32\b", "tf32", 80), (r"\bdouble\b", "double", 80),
    (r"precision::[sub][14]\b", "sub-byte integers", 75), (r"\bchar\b|\bu?int8_t\b|\bint\s*[,>]", "integers", 72),
)  # fmt: skip
_ADDED_IN = (  # before the name index begins
    (r"__habs2?", Version(10, 2)),
    (r"__h(?:max|min)2?(?:_nan)?|__hfma2?_relu|__reduce_\w+_sync", Version(11, 0)),
)
_STATED = ("only supported for sm_", "only allowed for architecture", "requires compute capability", "this GPU arch")
_REQUIREMENT = (
    r"(?:only (?:supported|allowed|available) (?:for|on)|requires)(?: architecture| compute capability)? "
    r"(?:sm_|compute_)?(\d\.\d|\d{2,3})\b"
)
_HALF_FUNCTION = (
    r"__h(add|sub|mul|div|fma|neg|abs|max|min|eq|ne|lt|le|gt|ge|isnan|isinf)\w*|h2?(r?sqrt|exp|log|sin|cos)\w*"
)


@rule(*PHRASES)
def undeclared(error: Diagnostic, build: Build) -> Finding | None:
    if not (found := gated(error, build)):
        return _fragment(error, build)
    span = found.unknown.span(build.unit)
    name = "nvcuda::wmma" if found.name in ("nvcuda", "wmma") else found.name
    finding = _finding(f"`{name}`", found.needs, span, build, "CUDA's headers declare it only for such targets.")
    same = [it for it in build.diagnostics if (other := gated(it, build)) and other.needs == found.needs]
    finding.follow_ons = [it for it in follow_ons(same, build) if it not in same]
    finding.diagnostics = [*same, *finding.follow_ons]
    _add_release(finding, name, build)
    header = next((it.name for it in map(header_of, prefixes(name)) if it), None)
    if header == "mma.h" and not (span and is_included("<mma.h>", None, build.unit, for_certain=False)):
        finding.explanation += " It also needs `#include <mma.h>`."
        if span and finding.fixes[0].flags:
            included = include_proposal("include <mma.h>", at_file_scope(span, build.unit), "<mma.h>", build.unit)
            raised, *others = finding.fixes
            both = replace(
                raised, description=f"{included.description}, and {raised.description}", edits=included.edits
            )
            finding.fixes = [both.assuming(*included.assumptions), *others]
    return finding


def _add_release(finding: Finding, name: str, build: Build) -> None:
    """An older toolkit lacks the name for every target."""
    first = next((it for pattern, it in _ADDED_IN if re.fullmatch(pattern, name)), None)
    if not first or (build.version and build.version >= first):
        return
    if build.version:
        finding.title = f"`{name}` came with CUDA {first}"
        finding.explanation = "This toolkit is older, and has it for no target."
        finding.fixes = [advice(f"upgrade to CUDA {first} or later")]
    else:
        finding.title += f", and CUDA {first}"
        finding.explanation += " The log does not show the toolkit's release."
        upgrade = advice(f"if `nvcc --version` shows a release before {first}, upgrade: no target helps")
        finding.fixes = [*finding.fixes, upgrade]


def _fragment(error: Diagnostic, build: Build) -> Finding | None:
    """`wmma::fragment` is always declared, but each element type is defined only for the targets that have it."""
    from nvwrap.source.type_names import types_named  # every unknown name loads this rule

    if "incomplete type" not in error.message:
        return None
    site = build.site(error)
    names_type = '"' in error.message
    if names_type:
        said = error.message
    elif site:
        said = build.unit.expand(site.code)
    else:
        said = error.echo or ""
    if not re.search(r"wmma::fragment\s*<" if names_type else r"\bfragment\s*<", said):
        return None
    if not names_type:  # before CUDA 12.4 the type is not named, so look behind its parameters and aliases
        words = re.findall(r"\w+", said)
        bound = re.findall(r"(\w+)=([^,\]]+)", error.text)
        said += "".join(f" {value}>" for name, value in bound if name in words and not value.isdigit())
        said += "".join(f" {it.name}" for word in words for it in types_named(word, build.unit))
    for pattern, element, needs in _FRAGMENTS:
        if re.search(pattern, said) and lowest_target(build).may_be_below(needs):
            span = site and (site.word("fragment") or site.focus)
            why = "On older targets that fragment is declared but not defined, hence `incomplete type`."
            finding = _finding(f"a `wmma::fragment` of {element}", needs, span, build, why)
            finding.diagnostics = build.saying('"nvcuda::wmma::')
            finding.follow_ons = [it for it in finding.diagnostics if it is not error]
            return finding
    return None


@rule("no suitable user-defined conversion from", "no instance of overloaded function", "more than one instance")
def bfloat16_overload(error: Diagnostic, build: Build) -> Finding | None:
    """Where the bfloat16 form of a function is missing, its half form is found and does not fit."""
    if emulates_half(build) and "__hfma" not in f"{error.message} {error.echo}":
        return None
    site, names = build.site(error), quoted(error.message)
    if "conversion" in error.message:
        is_bfloat16 = len(names) == 2 and "bfloat16" in names[0] and "half" in names[1]
        called = re.search(rf"\b(?:{_HALF_FUNCTION})", error.echo or (build.unit.expand(site.code) if site else ""))
    else:
        from nvwrap.rules.common.operands import argument_types  # every undefined name loads this rule

        is_bfloat16 = any("bfloat16" in it for it in argument_types(error))
        called = re.fullmatch(_HALF_FUNCTION, names[0]) if names else None
    if not is_bfloat16 or not called or not lowest_target(build).may_be_below(80):
        return None
    span = site and (site.word(called[0]) or site.focus)
    return _finding(f"`{called[0]}` on bfloat16", 80, span, build, "Older targets have only its half form.")


@rule(*_STATED)
def stated(error: Diagnostic, build: Build) -> Finding | None:
    """A header's #error, or an attribute, that says what it needs but not which flag is at fault."""
    needed = {it: needs for it in build.saying(*_STATED) if (needs := _stated_need(it))}
    needed = {it: needs for it, needs in needed.items() if lowest_target(build).may_be_below(needs)}
    if error not in needed:
        return None
    error, needs = max(needed.items(), key=lambda pair: pair[1])  # one flag mends them all
    site = next(build.sites(error), None)
    subject = _stating(error, site)
    span = site and (site.word(subject) or site.focus)
    finding = _finding(f"`{subject}`", needs, span, build, "")
    finding.diagnostics = list(needed)
    if not build.command and re.search(r"JIT compile log|\[jitify\]|NVRTC_ERROR_COMPILATION", build.output):
        finding.explanation = "This code is compiled while the program runs, as a rule for the GPU that it finds."
        finding.fixes = [advice("use a version of the package that supports this GPU, or run on a newer GPU")]
    return finding


def _stating(error: Diagnostic, site: Span | None) -> str:
    """The attribute or the header that has the need."""
    if attribute := re.match(r"__\w+__", error.message):
        return attribute[0]
    if site and (included := re.search(r'include\s*([<"][^>"]+[>"])', site.text)):
        return included[1]
    return base_name(error.file or "this")


def _stated_need(error: Diagnostic) -> int:
    """0 where the message states none."""
    if "sm_70 and up on Windows" in error.message and re.match(r"\w:|.*\\", error.file or ""):
        return 70
    if requirement := re.search(_REQUIREMENT, error.message):
        return int(requirement[1].replace(".", ""))
    return 90 if "__cluster_dims__" in error.message else 0


def _finding(subject: str, needs: int, span: Span | None, build: Build, why: str) -> Finding:
    fixes = [raise_target(build, needs)]
    if not build.command or len(build.command.targets) > 1 or (build.command.value("-arch") or "").startswith("all"):
        fixes.append(advice(f"to keep the older GPUs, use it under `#if __CUDA_ARCH__ >= {needs}0`, with a fallback"))
    return Finding(
        f"{subject} needs compute capability {capability(needs)}",
        f"{why} {origin(build)}".strip(),
        [Label(span, f"needs sm_{needs} or later")] if span else [],
        fixes,
        cause=(needs, lowest_target(build)),
    )

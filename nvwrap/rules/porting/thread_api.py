"""The cudaThread* functions, which CUDA 13.0 removed."""

from __future__ import annotations

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.common.host_only import is_only_for_the_host
from nvwrap.rules.common.places import files_of, where
from nvwrap.rules.common.wording import listed
from nvwrap.rules.model import Finding, Fix, Label, advice, proposal
from nvwrap.rules.porting import _removed as removed
from nvwrap.rules.registry import rule
from nvwrap.source.conditionals import conditional_of, conditions_around
from nvwrap.source.file import Span
from nvwrap.source.mentions import expansions_of
from nvwrap.source.preprocessor import directive_at
from nvwrap.source.syntax import node_at

NEW_NAMES = {
    "cudaThreadSynchronize": "cudaDeviceSynchronize",
    "cudaThreadExit": "cudaDeviceReset",
    "cudaThreadSetLimit": "cudaDeviceSetLimit",
    "cudaThreadGetLimit": "cudaDeviceGetLimit",
    "cudaThreadSetCacheConfig": "cudaDeviceSetCacheConfig",
    "cudaThreadGetCacheConfig": "cudaDeviceGetCacheConfig",
}


@rule(*NEW_NAMES)
def thread_api(diagnostic: Diagnostic, build: Build) -> Finding | None:
    name = removed.unknown_name(diagnostic, NEW_NAMES)
    if not name or not removed.is_at_least(build, 13):
        return None
    messages = removed.missing(build, NEW_NAMES)
    names = [it for it in NEW_NAMES if not removed.is_defined_as_macro(build, it)]
    sites = [span for span in removed.sites_of(build, names) if _is_toolkit_name(span, build)]
    used = list(dict.fromkeys([name, *(span.text for span in sites)]))
    renames = ", ".join(f"`{old}` to `{NEW_NAMES[old]}`" for old in used)
    edits = [span.replace(NEW_NAMES[span.text]) for span in sites]
    fix = proposal(f"rename {renames} ({where(sites)})", edits) if sites else advice(f"rename {renames}")
    for old in used if sites else ():
        fix = fix.assuming(*removed.assumed_of_rename(old, NEW_NAMES[old], build))
    fix = fix.assuming(next(filter(None, (_assumed_of_place(span, build) for span in sites)), None))
    fix = fix.assuming(_assumed_of_accepted(sites, messages, build))
    return Finding(
        f"{listed(used)} {'were' if len(used) > 1 else 'was'} removed in CUDA 13.0",
        "Since CUDA 4.0 the cudaThread* functions had been old names for cudaDevice* functions that do the same.",
        [Label(span, f"now `{NEW_NAMES[span.text]}`") for span in sites[:1]],
        [fix, *_if_older(diagnostic, build)],
        cause=files_of(sites),
        diagnostics=messages,
    )


def _assumed_of_accepted(sites: list[Span], messages: list[Diagnostic], build: Build) -> str | None:
    """A library may supply an old name, with another meaning."""
    failed = {build.source(it.file) for it in messages}
    read = (it for it in sites if it.source in failed and not directive_at(it) and not build.unit.is_dead(it))
    accepted = next((span for span in read if not any(span.text in it.message for it in messages)), None)
    return f"`{accepted.text}` at {accepted.place}, which drew no error, is the toolkit's" if accepted else None


def _assumed_of_place(span: Span, build: Build) -> str | None:
    for place in [span, *expansions_of(span, build.unit)]:
        if not is_only_for_the_host(place, build.unit) and not directive_at(place):
            return f"{place.place} runs on the host, and no barrier such as `__syncthreads()` is meant"
    for branch in conditions_around(span):
        if len(conditional_of(branch).branches) > 1 or "VERSION" in build.unit.expand(branch.argument.code):
            return f"this toolkit is meant to take the branch at {branch.span.place}"
    return None


def _if_older(diagnostic: Diagnostic, build: Build) -> list[Fix]:
    """Outside nvcc's front end, a release that has the name can lack it too."""
    if build.version or diagnostic.tool == "cudafe++":
        return []
    is_link = diagnostic.tool == "ld" or (diagnostic.code or "").startswith("LNK")
    remedy = "link the runtime, as with -lcudart" if is_link else "include <cuda_runtime.h>"
    return [advice(f"if `nvcc --version` shows a release before 13.0, the name is still there: {remedy}")]


def _is_toolkit_name(span: Span, build: Build) -> bool:
    if removed.is_in_definition_of(span, NEW_NAMES[span.text]):
        return False
    if directive := directive_at(span):
        return directive.keyword == "define" and not removed.is_qualified(span)
    if removed.is_qualified(span) or removed.is_declared_at(span):
        return False
    return not any(removed.is_live(it.node, build) for it in build.unit.resolve(node_at(span)))

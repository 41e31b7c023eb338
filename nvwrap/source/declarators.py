"""Where the name stands in a declaration's tree."""

from __future__ import annotations

from nvwrap.source.syntax import Node


def declarator_chain(declarator: Node) -> list[Node]:
    """From the outermost declarator in to the name."""
    chain = [declarator]
    while chain[-1].type.endswith("_declarator") and not chain[-1].type.startswith(("abstract", "structured")):
        inner = chain[-1].field("declarator") or next(iter(chain[-1].children), None)
        if inner is None:
            break
        chain.append(inner)
    return chain


def class_name(node: Node) -> Node | None:
    parent = node.parent
    typedef = parent.field("declarator") if parent and parent.type == "type_definition" else None
    return node.field("name") or (typedef if typedef and typedef.type == "type_identifier" else None)

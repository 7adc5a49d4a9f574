"""Imports run one way, as docs/architecture.md says."""

import ast
import graphlib

import pytest

from tests.support import ROOT


def imports_by_module():
    """Every import in the source, those inside functions too."""
    found = {}
    for root in (ROOT / "models", ROOT / "streams"):
        for path in root.rglob("*.py"):
            module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
            found[module] = [(node.module, alias.name) for node in nodes for alias in node.names]
    return {
        module: {f"{source}.{name}" if f"{source}.{name}" in found else source for source, name in names} & set(found)
        for module, names in found.items()
    }


IMPORTS = imports_by_module()


def is_within(module, package):
    return f"{module}.".startswith(f"{package}.")


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("rolecall_models", ["rolecall"]),
        (
            "rolecall.engine",
            [f"rolecall.{shell}" for shell in ("readers", "replaying", "live", "web", "archive", "cli")],
        ),
        ("rolecall.replaying", ["rolecall.web", "rolecall.live", "rolecall.cli"]),
        ("rolecall.readers", ["rolecall.engine"]),
    ],
)
def test_a_layer_does_not_import_those_above_it(package, forbidden):
    used = [(module, other) for module in IMPORTS if is_within(module, package) for other in IMPORTS[module]]
    assert used
    assert [(module, other) for module, other in used if any(is_within(other, name) for name in forbidden)] == []


def test_no_imports_form_a_circle():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) == len(IMPORTS)

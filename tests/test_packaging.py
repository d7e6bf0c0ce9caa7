"""What an install brings: the right Python, every library that the source imports, and every file that it reads."""

import ast
import re
import sys
import tomllib
from fnmatch import fnmatch
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
FILES = [
    path
    for folder in PYPROJECT["tool"]["setuptools"]["package-dir"].values()
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
]


def names(requirements):
    return {re.match(r"[\w-]+", each)[0].lower().replace("_", "-") for each in requirements}


def imported_modules():
    for path in (path for path in FILES if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_dependencies_are_what_the_source_imports():
    foreign = {module.partition(".")[0] for module in imported_modules()} - sys.stdlib_module_names - {"microcast"}
    distributions = packages_distributions()
    imported = names(distributions[module][0] for module in foreign)
    # torch imports onnx when it exports a network, and the time zones are read as data.
    assert imported | {"onnx", "tzdata"} == names(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dask"])


def test_every_dependency_has_a_tested_version():
    pinned = names(line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#"))
    for requirements in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        assert names(requirements) <= pinned


def test_every_file_beside_the_source_is_shipped():
    patterns = ["*.py", *(each.removeprefix("**/") for each in PYPROJECT["tool"]["setuptools"]["package-data"]["*"])]
    assert [path for path in FILES if not any(fnmatch(path.name, pattern) for pattern in patterns)] == []


def test_no_install_picks_a_python_that_torch_lacks():
    # The wheels of this version end at Python 3.14. Look at those of the next before changing either.
    assert "torch==2.13.0" in PROJECT["dependencies"]
    assert PROJECT["requires-python"] == ">=3.11,<3.15"
    pages = (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))
    lines = [line for page in pages for line in re.findall(r"^ +uv tool install .*", page.read_text(), re.MULTILINE)]
    assert lines
    assert [line for line in lines if not re.search(r"--python 3\.1[1-4] ", line)] == []

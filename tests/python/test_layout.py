"""The ctypes declarations say what the C headers say."""

import ctypes
import os
import re
import shlex
import subprocess
from pathlib import Path

import stillframe
from stillframe import _enums, _native, _types

ROOT = Path(__file__).parents[2]
LOOPS = ROOT / "tools/python/stillframe/loops.h"
STRUCTURES = {name: kind for name, kind in vars(_types).items() if name.startswith("still_")}
SCALARS = {
    "bool": ctypes.c_bool, "float": ctypes.c_float, "double": ctypes.c_double, "int": ctypes.c_int,
    "uint32_t": ctypes.c_uint32, "uint64_t": ctypes.c_uint64, "size_t": ctypes.c_size_t,
    "ptrdiff_t": ctypes.c_ssize_t, "char": ctypes.c_char, "void": None,
}
HEADERS = re.sub(r"/\*.*?\*/", "", "".join(
    path.read_text() for path in [*ROOT.glob("include/stillframe/*.h"), LOOPS]), flags=re.S)
C_ENUMS = re.findall(r"typedef enum (\w+)", HEADERS)


def compiles(claims):
    source = f'#include "{LOOPS}"\n' + "".join(f'_Static_assert({c}, "{c}");\n' for c in claims)
    command = shlex.split(os.environ.get("CC", "cc"))
    result = subprocess.run([*command, "-fsyntax-only", "-I", ROOT / "include", "-xc", "-"],
                            input=source, text=True, capture_output=True)
    return result.stderr or result.returncode == 0


def agrees(declaration, kind):
    if "*" in declaration:
        return kind in (ctypes.c_void_p, ctypes.c_char_p) or issubclass(
            kind, (ctypes._Pointer, ctypes._CFuncPtr))
    name = declaration.split()[0]
    if "[" in declaration:
        kind = kind._type_
    return kind is (ctypes.c_int if name in C_ENUMS else {**SCALARS, **STRUCTURES}[name])


def test_a_false_claim_is_noticed():
    assert "sizeof(still_vec3) == 16" in compiles(["sizeof(still_vec3) == 16"])


def test_sizes_and_offsets_match():
    claims = []
    for name, kind in STRUCTURES.items():
        claims.append(f"sizeof({name}) == {ctypes.sizeof(kind)}")
        for field, field_kind in kind._fields_:
            claims += [f"offsetof({name}, {field}) == {getattr(kind, field).offset}",
                       f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(field_kind)}"]
    assert compiles(claims) is True


def test_every_field_is_there_with_its_type():
    for name, kind in STRUCTURES.items():
        body = re.search(rf"struct {name} {{(.*?)}}", HEADERS, re.S)[1]
        declared = [line for line in body.split(";")[:-1]
                    for _ in re.sub(r"\(.*\)", "", line, flags=re.S).split(",")]
        assert len(declared) == len(kind._fields_), name
        for declaration, (field, field_kind) in zip(declared, kind._fields_):
            assert agrees(declaration, field_kind), (name, field)


def test_signatures_match():
    for name, kinds in _native.SIGNATURES.items():
        result, parameters = re.search(rf"STILL_API ([^;(]*?)\b{name}\((.*?)\);", HEADERS,
                                       re.S).groups()
        declared = [result] + ([] if parameters == "void" else parameters.split(","))
        assert len(declared) == len(kinds), name
        for declaration, kind in zip(declared, kinds):
            assert agrees(declaration, kind), (name, declaration)


def test_constants_match():
    prefixes = {"ShapeKind": "SHAPE_", "Lock": "LOCK_", "Depth": "DEPTH_", "Select": "SELECT_",
                "Edit": "EDIT_"}
    groups = [kind for kind in vars(_enums).values() if isinstance(kind, type)]
    claims = [f"STILL_{prefixes.get(group.__name__, '')}{member.name} == {member.value}"
              for group in groups for member in group]
    assert len(claims) > 30
    assert compiles([*claims, f"STILL_NO_INDEX == {stillframe.NO_INDEX}"]) is True


def test_the_version_is_the_projects():
    assert f"  version: '{stillframe.__version__}'" in (ROOT / "meson.build").read_text()

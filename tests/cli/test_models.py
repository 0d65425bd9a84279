"""Each format's traps, on small files made here whose bounds are known."""

import base64
import json
import struct
from pathlib import Path

import pytest

CORNERS = [(0, 0, 0), (2, 0, 0), (0, 3, 0), (0, 0, 4)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
OBJ = "".join(["v %g %g %g\n" % p for p in CORNERS]
              + ["f %d %d %d\n" % (a + 1, b + 1, c + 1) for a, b, c in FACES])


def ply(corners=CORNERS, form="binary_little_endian", faces=FACES):
    header = (f"ply\nformat {form} 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
              "property float z\nelement face 4\nproperty list uchar int vertex_indices\n"
              "end_header\n").encode()
    if form == "ascii":
        return header + b"".join([b"%g %g %g\n" % p for p in corners]
                                 + [b"3 %d %d %d\n" % f for f in faces])
    order = "<" if "little" in form else ">"
    return header + b"".join([struct.pack(order + "3f", *p) for p in corners]
                             + [struct.pack(order + "B3i", 3, *f) for f in faces])


def binary_stl(title=b"solid, although binary"):
    return title.ljust(80) + struct.pack("<I", 4) + b"".join(
        struct.pack("<12fH", 0, 0, 0, *(x for i in face for x in CORNERS[i]), 0) for face in FACES)


def text_stl():
    return ("solid\n" + "".join(
        "facet normal 0 0 0\nouter loop\n" + "".join("vertex %g %g %g\n" % CORNERS[i] for i in face)
        + "endloop\nendfacet\n" for face in FACES) + "endsolid\n").encode()


GLTF_DATA = b"".join(struct.pack("<3f", *CORNERS[i]) for face in FACES for i in face)


def gltf(nodes=({"mesh": 0},), roots=(0,), uri=None, attributes=None, kind=5126, **more):
    uri = uri or "data:application/octet-stream;base64," + base64.b64encode(GLTF_DATA).decode()
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": roots}], "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": attributes or {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": kind, "count": 12, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(GLTF_DATA)}],
        "buffers": [{"byteLength": len(GLTF_DATA), "uri": uri}], **more}).encode()


def collada(unit=1, up="Y_UP", body='<instance_geometry url="#g"/>'):
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{unit}"/><up_axis>{up}</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="s">
<float_array id="a" count="12">{" ".join(str(x) for p in CORNERS for x in p)}</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/>
<p>{" ".join(str(i) for f in FACES for i in f)}</p></triangles></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="w">
<node id="n" name="wedge">{body}</node><node id="m"/></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


def fbx(centimetres=100, up=1, front=2, front_sign=1):
    settings = "".join(f'P: "{key}", "int", "Integer", "",{value}\n' for key, value in [
        ("UpAxis", up), ("UpAxisSign", 1), ("FrontAxis", front), ("FrontAxisSign", front_sign),
        ("CoordAxis", 0), ("CoordAxisSign", 1)])
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\nFBXVersion: 7400\n}}
GlobalSettings: {{\nProperties70: {{\n{settings}
P: "UnitScaleFactor", "double", "Number", "",{centimetres}\n}}\n}}
Objects: {{
Geometry: 1, "Geometry::", "Mesh" {{
Vertices: *12 {{\na: {",".join(str(x) for p in CORNERS for x in p)}\n}}
PolygonVertexIndex: *12 {{\na: {",".join(f"{a},{b},{~c}" for a, b, c in FACES)}\n}}\n}}
Model: 2, "Model::wedge", "Mesh" {{\nVersion: 232\n}}\n}}
Connections: {{\nC: "OO",2,0\nC: "OO",1,2\n}}\n""".encode()


def assert_holds(info, low, high, triangles=4):
    assert (info["frames"], info["triangles"]) == (1, triangles)
    assert info["bounds"]["min"] == pytest.approx(low, abs=1e-5)
    assert info["bounds"]["max"] == pytest.approx(high, abs=1e-5)


WEDGES = {
    "plain.obj": OBJ.encode(),
    "marked.obj": OBJ.replace("\n", "\r\n").encode("utf-8-sig"),
    "wide.obj": OBJ.encode("utf-16"),
    "indented.obj": ("  " + OBJ.replace("\n", " # note\n\t")).encode(),
    "backslash.obj": ("# from C:\\models\\\n" + OBJ.replace("2 0 0", "2 \\\n0 0")).encode(),
    "short-numbers.obj": OBJ.replace("v 0 0 0", "v .0 -.0 0,0 1 1 1 1").encode(),
    "lines.obj": ("mtllib lost.mtl\nusemtl a\n" + OBJ + "v 9 9 9\nl 1 5\np 5\nf 1 5\n").encode(),
    "little.ply": ply(),
    "big.ply": ply(form="binary_big_endian"),
    "text.ply": ply(form="ascii"),
    "starts-with-newline.ply": ply([(struct.unpack("<f", b"\n\0\0\0")[0], 0, 0)] + CORNERS[1:]),
    "binary.STL": binary_stl(),
    "padded.stl": binary_stl(b"\xff\xfe") + b"\0\0",
    "text.stl": text_stl(),
    "plain.gltf": gltf(),
    "broken-looks.gltf": gltf(attributes={"TEXCOORD_1": 7, "POSITION": 0}, materials=[5]),
    "long-id.gltf": gltf(extras={"id": 2**64 - 1}),
    "plain.dae": collada().encode(),
    "wide.dae": collada().encode("utf-16"),
    "plain.fbx": fbx(),
}


@pytest.mark.parametrize("name", WEDGES)
def test_a_model_reads_alike_from_a_file_and_from_a_pipe(stillframe, name):
    Path(name).write_bytes(WEDGES[name])
    info = stillframe.json("info", name)
    assert_holds(info, (0, 0, 0), (2, 3, 4))
    assert stillframe.json("info -", stdin=WEDGES[name]) == info


@pytest.mark.parametrize("data", [collada(0.01, "Z_UP").encode(), fbx(1, 2, 1, -1)],
                         ids=["dae", "fbx"])
def test_centimetres_with_z_up_become_metres_with_y_up(stillframe, data):
    assert_holds(stillframe.json("info -", stdin=data), (0, 0, -0.03), (0.02, 0.04, 0))
    assert stillframe.rows("info - --bodies", stdin=data)[0]["name"] == "wedge"


def test_instances_share_a_mesh_and_keep_their_names(stillframe):
    Path("models").mkdir()
    Path("models/data.bin").write_bytes(GLTF_DATA)
    Path("models/two.gltf").write_bytes(gltf([
        {"mesh": 0, "name": "near"},
        {"children": [2], "translation": [10, 0, 0], "scale": [-2, 1, 1]},
        {"mesh": 0, "name": "mirrored", "translation": [0, 1, 0]}], [0, 1], "data.bin"))
    Path("wedge.stl").write_bytes(binary_stl())
    summary = stillframe.json("import models/two.gltf wedge.stl -o all.still")
    assert summary == {"bodies": 3, "meshes": 2, "triangles": 12}
    assert_holds(stillframe.json("info all.still"), (0, 0, 0), (10, 4, 4), 12)
    names = [row["name"] for row in stillframe.rows("info all.still --bodies")]
    assert names == ["near", "mirrored", "wedge"]


@pytest.mark.parametrize("scale, turn, low, high, above", [
    ([-1, 1, 1], [0, 0, 0, 1], (-2, 0, 0), (0, 3, 4), "-0.5,0.5,9"),
    ([1, 1, 1], [0, 0, 0.6, 0.8], (-2.88, 0, 0), (0.56, 1.92, 4), "-0.4,0.5,9"),
    ([-2, 1, 1], [0, 0, 0.6, 0.8], (-1.12, 0, 0), (5.76, 1.92, 4), "0.8,0.5,9"),  # this one shears
    ([1, 1, 1], [1, 0, 0, 0], (0, -3, -4), (2, 0, 0), "0.5,-0.5,9"),
])
def test_a_turned_mirrored_or_sheared_mesh_has_exact_bounds_and_faces_out(
        stillframe, scale, turn, low, high, above):
    data = gltf([{"children": [1], "scale": scale}, {"mesh": 0, "rotation": turn}])
    assert_holds(stillframe.json("info -", stdin=data), low, high)
    ray = f"cast - --origin {above} --direction 0,0,-1"
    hit = stillframe.json(ray, stdin=data)
    assert hit[0]["found"] and stillframe.json(ray, "--skip-back-faces", stdin=data) == hit


NAN = float("nan")
BROKEN = {
    "nan.obj": (OBJ.replace("2 0 0", "nan 0 0").encode(), "line 2: a vertex is NaN"),
    "windows-nan.obj": (OBJ.replace("2 0 0", "1.#QNAN 0 0").encode(), "line 2: a vertex is NaN"),
    "short-vertex.obj": (OBJ.replace("2 0 0", "2 0").encode(), "line 2: a vertex needs three"),
    "past-the-end.obj": (OBJ.encode() + b"f 1 2 9\n", "out of range"),
    "far.obj": (OBJ.replace("2 0 0", "2e20 0 0").encode(), "far.obj: "),
    "points.obj": (b"v 0 0 0\nv 1 0 0\nl 1 2\n", "no triangles"),
    "empty.obj": (b"", "is empty"),
    "nan.ply": (ply([(NAN, 0, 0)] + CORNERS[1:]), "NaN"),
    "past-the-end.ply": (ply(faces=FACES[:3] + [(0, 1, 80)]), "uses vertex 80"),
    "cut-header.ply": (ply()[:60], "cut short"),
    "cut.ply": (ply()[:-1], "cut short at face 4 of the 4"),
    "cut-text.ply": (ply(form="ascii")[:-3], "cut short at face 4 of the 4"),
    "boastful.ply": (ply().replace(b"vertex 4", b"vertex 4000000000"), "cut short"),
    "cut.stl": (binary_stl()[:-10], "cut short"),
    "cut-text.stl": (text_stl()[:-30], "cut short"),
    "cut.gltf": (gltf()[:-20], "JSON is broken at line 1"),
    "cut.glb": (b"glTF\2\0\0\0\xff\0\0\0\x80\0\0\0JSON{", "cut short"),
    "lost-buffer.gltf": (gltf(uri="lost.bin"), "lost.bin"),
    "quantized.gltf": (gltf(kind=5122), "quantization"),
    "instanced.gltf": (gltf(extensionsUsed=["EXT_mesh_gpu_instancing"]), "gpu_instancing"),
    "no-mesh.dae": (collada(body="").encode(), "no triangles"),
    "own-child.dae": (collada(body='<instance_node url="#n"/>').encode(), "own-child.dae: "),
    "letter.dae": (collada().replace("<p>0", "<p>O").encode(), "a list of indices holds"),
    "bad-axes.fbx": (fbx(up=0), "axes make no sense"),
    "letter.txt": (b"Dear reader,\n", "not a recording, nor an OBJ"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_model_gets_one_line_and_leaves_no_file(stillframe, name):
    data, cause = BROKEN[name]
    Path(name).write_bytes(data)
    assert cause in stillframe.refusal("import -o out.still", name)
    assert not Path("out.still").exists()


def test_a_missing_file_and_a_folder_are_named(stillframe):
    assert "cannot read lost.obj: No such file" in stillframe.refusal("info lost.obj")
    assert "Is a directory" in stillframe.refusal("demo .")

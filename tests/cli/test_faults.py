"""Each read and write of the command fails in turn, and input goes past each of its limits."""

import resource
import shutil
import subprocess
from pathlib import Path

import pytest

CAST = "cast match.still --rays rays.csv"
# A line, and the files whose calls are to fail. Standard output goes to `printed`.
JOBS = [
    ("import yard.obj -o made", "yard.obj made"),
    ("simulate yard.obj --bodies 1 --seconds 0.05 -o made", "made printed"),
    (f"{CAST} -o made", "match.still rays.csv made"),
    (f"{CAST} --frame 2:3", "match.still rays.csv printed"),
    ("render yard.obj --size 4x4 -o made", "made"),
    ("export match.still -o made", "made"),
    ("verify match.still", "match.still printed"),
    ("diff match.still", "printed"),
]


def run_failing(stillframe, line, files, call, turn):
    """Returns whether that call was reached, the result, and what the command wrote."""
    Path("made").unlink(missing_ok=True)
    watched = [f"--trace-path={Path(name).resolve()}" for name in files.split()]
    with open("printed", "wb") as printed:
        result = subprocess.run(
            ["strace", "-f", "-o", "trace", *watched, f"--inject={call}:error=EIO:when={turn}",
             stillframe.path, *line.split(), "-j", "1"], stdout=printed, stderr=subprocess.PIPE)
    written = {path.name: path.read_bytes() for path in map(Path, ("made", "printed"))
               if path.exists()}
    return "(INJECTED)" in Path("trace").read_text(), result, written


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("line, files", JOBS)
def test_each_failed_read_or_write_is_reported_or_harmless(stillframe, yard, match, line, files):
    Path("rays.csv").write_text("ox,oy,oz,dx,dy,dz\n5,1,5,0,-1,0\n")
    _, result, whole = run_failing(stillframe, line, files, "read", 60000)
    assert result.returncode == 0, result.stderr
    trace = Path("trace").read_text()
    assert (" fsync(" in trace) == ("made" in whole)
    failures = 0
    for call in ("read", "pread64", "write", "fsync"):
        for turn in range(1, trace.count(f" {call}(") + 1):
            reached, result, written = run_failing(stillframe, line, files, call, turn)
            assert reached
            if result.returncode == 0:
                assert written == whole
                continue
            failures += 1
            assert result.returncode == 1 and b"Input/output error" in result.stderr, result.stderr
            if "made" in written and written["made"] != whole["made"]:
                assert stillframe.json("verify made")["frames"] > 0
    assert failures > 0


def confine():
    """As `ulimit -v 262144 -t 5` does. The shared libraries alone take a quarter of that."""
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


@pytest.mark.parametrize("line, cause", [
    ("render yard.obj -o made --size 16385x16385", "from 1 to 16384"),
    ("viewshed yard.obj -o made --eye 5,1,5 --pixels 16385", "to 16384"),
    ("pick yard.obj --pixel 1,1 --size 16385x1", "from 1 to 16384"),
    ("pick yard.obj --pixel 1,1 --tolerance 257", "256"),
    ("simulate yard.obj -o made --bodies 1000001", "to 1000000"),
    ("demo -o made --bodies 1000001", "to 1000000"),
    ("info yard.obj -j 1025", "to 1024"),
    ("nearest yard.obj --at 2e12,0,0", "1e+12"),
])
def test_an_option_past_its_limit_is_refused_in_little_memory(stillframe, yard, line, cause):
    threads = [] if "-j" in line else ["-j", "1"]
    assert cause in stillframe.refusal(line, *threads, status=2, preexec_fn=confine)
    assert not Path("made").exists()


@pytest.mark.parametrize("start, cause", [
    (b"", "found no header"), (b"x,y,z\n", "over 1 MiB long"), (b'x,y,z\n"', "over 1 MiB long")])
def test_a_table_of_one_vast_cell_is_refused_in_little_memory(stillframe, yard, start, cause):
    with open("points.csv", "wb") as file:
        file.write(start)
        file.truncate(8 << 30)
    assert cause in stillframe.refusal("nearest yard.obj --points points.csv -j 1",
                                       preexec_fn=confine)


@pytest.mark.parametrize("name, contents, cause", [
    ("far.obj", b"v 0 0 0\nv 2e12 0 0\nv 0 1 0\nf 1 2 3\n", "1e+12"),
    ("boast.ply", b"ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\n"
                  b"property float y\nproperty float z\nend_header\n0 0 0\n", "cut short"),
    ("boast.stl", bytes(80) + b"\xff\xff\xff\x7f" + bytes(50), "cut short"),
])
def test_a_model_past_a_limit_is_refused_in_little_memory(stillframe, name, contents, cause):
    Path(name).write_bytes(contents)
    assert cause in stillframe.refusal(f"info {name} -j 1", preexec_fn=confine)

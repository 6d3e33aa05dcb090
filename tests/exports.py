"""What the tests of exports share."""

import subprocess
from pathlib import Path

import mtcombine
from mtcombine.cli.decoder import main as builtin_decoder

EXAMPLE = Path(__file__).parent.parent / "fixtures" / "example"
SYSTEM_FILES = sorted(EXAMPLE.glob("*.en"))
SYSTEMS = {path.stem: mtcombine.read_lines(path) for path in SYSTEM_FILES}
SOURCE = mtcombine.read_lines(EXAMPLE / "source.de")
REFERENCE = mtcombine.read_lines(EXAMPLE / "reference.txt")


def decode(folder, *switches, moses=None, size=50, config=None):
    """The lines of an n-best list for an export, from `moses` or else from mtcombine-decoder."""
    listing = folder.with_name(f"{folder.name}.list")
    arguments = ["-f", config or folder / "moses.ini", "-i", folder / "input", "-v", 0, *switches]
    arguments = [*map(str, arguments), "-n-best-list", str(listing), str(size), "distinct"]
    if moses:
        subprocess.run([moses, *arguments], check=True, capture_output=True)
    else:
        assert builtin_decoder(arguments) == 0
    return listing.read_bytes().decode().split("\n")[:-1]


def best_lines(nbest):
    firsts = {}
    for line in nbest:
        segment, text = line.split("|||")[:2]
        firsts.setdefault(segment, text.strip())
    return list(firsts.values())


def feature_values(entry):
    """{name: [values]} of an n-best entry."""
    values = {}
    for word in entry.features.split():
        if word.endswith("="):
            own = values[word[:-1]] = []
        else:
            own.append(float(word))
    return values
